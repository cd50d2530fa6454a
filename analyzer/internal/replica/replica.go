// Package replica copies a store's history to a depot, and rebuilds a store from there.
//
// A replica holds chains of pieces, under each host and lineage. A piece is never
// changed or deleted. It names the piece before it by its hash and is signed by
// the machine, so a pull gives a true beginning of that machine's history or fails.
//
// A push only reads the store. It notes in a cursor how far it has come, so its
// cost is that of what is new. No fingerprint's hash is pushed, nor any content
// that is fingerprint-only by the time of the push.
package replica

import (
	"errors"

	"smartconfig/analyzer/internal/replica/depot"
	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/store"
)

// The files that a machine keeps for pushing. Both are fingerprint-only.
const (
	KeyPath         = "/etc/smartconfig/replica.key"
	CredentialsPath = "/etc/smartconfig/replica.credentials"
)

// Is reports whether a source, as a person gave it, is a replica rather than a
// store: it is a URL, or a directory with a piece in it.
func Is(source string) bool {
	if depot.IsURL(source) {
		return true
	}
	if !errors.Is(store.Home{Dir: source}.Check(), store.ErrNoStore) {
		return false
	}
	d, _ := depot.Open(depot.Location{Dir: source}, depot.Access{})
	if d == nil {
		return false
	}
	hosts, _ := Hosts(d)
	for _, host := range hosts {
		for file := range d.Files(host) {
			if _, ok := piece.ParseName(file.Name); ok {
				return true
			}
		}
	}
	return false
}
