// Package replica copies a store's history to a backend, and rebuilds a store from there.
//
// A replica holds chains of pieces, under each host and lineage. A piece is never
// changed or deleted. It names the piece before it by its hash and is signed by
// the machine, so a pull gives a true beginning of that machine's history or fails.
//
// A push only reads the store. It notes in a cursor how far it has come, so its
// cost is that of what is new. No fingerprint's hash is pushed, nor any content
// that is fingerprint-only by the time of the push.
package replica

// The files that a machine keeps for pushing. Both are fingerprint-only.
const (
	KeyPath         = "/etc/smartconfig/replica.key"
	CredentialsPath = "/etc/smartconfig/replica.credentials"
)
