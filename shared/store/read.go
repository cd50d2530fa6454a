package store

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Every read of the index goes through lookup, seekEach or walk. Pebble verifies
// a block only when it is needed, so each must be ready to carry on in a replay.

// lookup returns a copy of a key's value, or nil if there is no such key.
func (v *View) lookup(key []byte) ([]byte, error) {
	for v.index != nil {
		index := v.index
		value, closer, err := index.Get(key)
		if errors.Is(err, pebble.ErrNotFound) {
			break
		}
		if err != nil {
			if err := v.fallBack(index, err); err != nil {
				return nil, err
			}
			continue
		}
		defer closer.Close()
		return append([]byte{}, value...), nil
	}
	return nil, nil
}

// seekEach looks up n keys of one table, passing over those that are nil, and
// calls found for each that exists. It takes them in the index's order with one
// iterator, which is several times cheaper than lookup.
func (v *View) seekEach(table byte, n int, key func(i int) []byte, found func(i int, value []byte) error) error {
	type wanted struct {
		key []byte
		i   int
	}
	rest := make([]wanted, 0, n)
	for i := range n {
		if k := key(i); k != nil {
			rest = append(rest, wanted{k, i})
		}
	}
	slices.SortFunc(rest, func(a, b wanted) int { return bytes.Compare(a.key, b.key) })
	return v.iterate(wholeTable(table), func(keys *pebble.Iterator) error {
		for ; len(rest) > 0 && advance(keys, rest[0].key); rest = rest[1:] {
			if !bytes.Equal(keys.Key(), rest[0].key) {
				continue
			}
			value, err := keys.ValueAndErr()
			if err != nil {
				return err
			}
			if err := found(rest[0].i, value); err != nil {
				return err
			}
		}
		return keys.Error()
	})
}

// wholeTable returns the bounds of a table, for iterate.
func wholeTable(table byte) func() (lower, upper []byte) {
	return func() (lower, upper []byte) { return []byte{table}, []byte{table + 1} }
}

// advance is SeekGE for an iterator that is new, or has only been sent to lesser
// keys. It steps a little first, since a step is cheaper than a seek.
func advance(keys *pebble.Iterator, key []byte) bool {
	const steps = 2
	for step := 0; keys.Valid(); step++ {
		switch {
		case bytes.Compare(keys.Key(), key) >= 0:
			return true
		case step == steps:
			return keys.SeekGE(key)
		case !keys.Next():
			return false
		}
	}
	return keys.SeekGE(key)
}

// walk yields what decode makes of each key from lower up to, but not including, upper.
func walk[T any](v *View, lower, upper []byte, order Order, decode func(key, value []byte) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var reached []byte
		remaining := func() ([]byte, []byte) {
			if reached == nil {
				return lower, upper
			}
			if order == NewestFirst {
				return lower, bytes.Clone(reached)
			}
			return append(bytes.Clone(reached), 0), upper
		}
		err := v.iterate(remaining, func(keys *pebble.Iterator) error {
			start, step := keys.First, keys.Next
			if order == NewestFirst {
				start, step = keys.Last, keys.Prev
			}
			for ok := start(); ok; ok = step() {
				value, err := keys.ValueAndErr()
				if err != nil {
					return err
				}
				item, err := decode(keys.Key(), value)
				if err != nil || !yield(item, nil) {
					return err
				}
				reached = append(reached[:0], keys.Key()...)
			}
			return keys.Error()
		})
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// walkTable is walk for a whole table.
func walkTable[T any](v *View, table byte, decode func(key, value []byte) (T, error)) iter.Seq2[T, error] {
	return walk(v, []byte{table}, []byte{table + 1}, OldestFirst, decode)
}

// iterate runs use on an iterator, and again on another if the view falls back.
func (v *View) iterate(bounds func() (lower, upper []byte), use func(*pebble.Iterator) error) error {
	for v.index != nil {
		index := v.index
		lower, upper := bounds()
		if bytes.Compare(lower, upper) >= 0 {
			break
		}
		err := useIterator(index, lower, upper, use)
		if err == nil {
			break
		}
		if err := v.fallBack(index, err); err != nil {
			return err
		}
	}
	return nil
}

func useIterator(index pebble.Reader, lower, upper []byte, use func(*pebble.Iterator) error) error {
	keys, err := index.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	err = use(keys)
	keys.Close()
	return err
}

// first returns the first of items, if there is one.
func first[T any](items iter.Seq2[T, error]) (item T, found bool, err error) {
	for item, err := range items {
		return item, err == nil, err
	}
	return item, false, nil
}
