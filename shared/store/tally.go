package store

import (
	"hash/maphash"

	"github.com/cockroachdb/pebble/v2"
)

// tally stands for an index in a small part of its memory. Tallies that agree
// were, but for a chance of one in 2^64, given the same keys and values.
type tally struct {
	seed maphash.Seed
	sums [256]uint64 // by table
	// replaceable has what each key added to its sum, for the tables in which a
	// later commit can set a key again. It is nil if no key will come twice.
	replaceable map[uint64]uint64
}

func newTally() *tally { return &tally{seed: maphash.MakeSeed(), replaceable: map[uint64]uint64{}} }

// twin returns an empty tally to compare with t, for keys that each come once.
func (t *tally) twin() *tally { return &tally{seed: t.seed} }

func (t *tally) digest(key []byte) uint64 { return maphash.Bytes(t.seed, key) }

func (t *tally) has(key []byte) bool {
	_, ok := t.replaceable[t.digest(key)]
	return ok
}

func (t *tally) Set(key, value []byte, _ *pebble.WriteOptions) error {
	table := key[0]
	name := t.digest(key)
	switch table {
	case countTable:
		return nil
	case headTable: // stamps are not in the packs
		if head, err := decodeHead("", value); err == nil {
			value = Head{ID: head.ID, Kind: head.Kind}.encode()
		}
	}
	term := maphash.Comparable(t.seed, [2]uint64{name, t.digest(value)})
	t.sums[table] += term
	if t.replaceable != nil && table != entryTable && table != versionTable {
		t.sums[table] -= t.replaceable[name]
		t.replaceable[name] = term
	}
	return nil
}

func (t *tally) Delete(key []byte, _ *pebble.WriteOptions) error {
	t.sums[key[0]] -= t.replaceable[t.digest(key)]
	delete(t.replaceable, t.digest(key))
	return nil
}

// Merge is used only for the count, which opening the index has checked.
func (t *tally) Merge(_, _ []byte, _ *pebble.WriteOptions) error { return nil }
