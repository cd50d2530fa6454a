// Package scope decides which paths are recorded, how, and how loudly.
//
// It does no I/O, and every path given to it is absolute and clean but may hold any bytes. A Scope
// is immutable and safe for concurrent use, and only New, Roots and Explain allocate.
//
// The override's rules come ahead of the default's, which scopegen compiles into static tables.
// No override can make the store or a restore's temporary file recorded, or lift a digest rule.
package scope

import (
	"path"
	"slices"

	"smartconfig/shared/scope/rules"
)

// OverridePath is the optional file whose rules come ahead of the default.
const OverridePath = "/etc/smartconfig/scope"

// MaxOverrideSize is the largest override in bytes. One byte more is enough for New to refuse it.
const MaxOverrideSize = rules.MaxSize

// A LineError is a mistake in the override.
type LineError = rules.LineError

// Inputs is all that a scope depends on.
type Inputs struct {
	Default  string   // id of the default that decides what is covered; "" is DefaultID
	Override []byte   // text of the override file
	Homes    []string // login accounts' home directories; each gives the root <home>/.ssh
	KeyFiles []string // key files that crypttab names: fingerprint-only
	StoreDir string   // the store's path on the recorded machine, excluded by prefix; may be ""
}

// A Scope is the default rules together with one machine's inputs.
type Scope struct {
	override *rules.Set
	coverage *rules.Set // the default whose roots, includes and excludes apply
	roots    []Root     // sorted by path
	keyFiles []string   // sorted
	storeDir string
}

// New returns the scope for the given inputs, of which it keeps no part. It fails only for a
// mistake in the override, whatever the other inputs are, and then with a *LineError.
func New(in Inputs) (*Scope, error) {
	override, err := rules.Compile(in.Override, defaults.Roots)
	if err != nil {
		return nil, err
	}
	coverage, err := coverageOf(in.Default)
	if err != nil {
		return nil, err
	}
	s := &Scope{
		coverage: coverage,
		override: override,
		roots:    mergeRoots(in.Homes, slices.Concat(coverage.Roots, override.Roots)),
		keyFiles: slices.Sorted(slices.Values(in.KeyFiles)),
	}
	if in.StoreDir != "" {
		s.storeDir = path.Clean(in.StoreDir)
	}
	return s, nil
}
