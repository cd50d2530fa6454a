package store

import (
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
)

// Order is the direction of a walk through history.
type Order bool

// The orders.
const (
	OldestFirst Order = false
	NewestFirst Order = true
)

// Span is a range of ids, both ends included.
type Span struct{ First, Last entry.ID }

// Always is the span of all history.
var Always = Span{1, math.MaxInt64}

// Last returns the highest id given out.
func (v *View) Last() entry.ID { return v.tip.last }

// Entry returns the entry with an id, or ErrNoEntry.
func (v *View) Entry(id entry.ID) (entry.Entry, error) {
	for e, err := range v.Entries(Span{id, id}, OldestFirst) {
		return e, err
	}
	return entry.Entry{}, fmt.Errorf("%w: %v", ErrNoEntry, id)
}

// Entries yields the entries of a span.
func (v *View) Entries(span Span, order Order) iter.Seq2[entry.Entry, error] {
	return walk(v, idKey(entryTable, span.First), idKey(entryTable, span.Last+1), order,
		func(_, line []byte) (entry.Entry, error) { return entry.ParseLine(string(line)) })
}

// Lookup returns the entries with the given ids, which the index must have
// named. An id of zero gives the zero Entry.
func (v *View) Lookup(ids []entry.ID) ([]entry.Entry, error) {
	found := make([]entry.Entry, len(ids))
	err := v.seekEach(entryTable, len(ids), func(i int) []byte {
		if ids[i] == 0 {
			return nil
		}
		return idKey(entryTable, ids[i])
	}, func(i int, line []byte) (err error) {
		found[i], err = entry.ParseLine(string(line))
		return err
	})
	for i, id := range ids {
		if err == nil && found[i].ID != id {
			err = v.home.damaged(fmt.Errorf("entry %v is missing from its index", id))
		}
	}
	return found, err
}

// Versions yields the ids of a path's entries within a span.
func (v *View) Versions(path string, span Span, order Order) iter.Seq2[entry.ID, error] {
	return walk(v, versionKey(path, span.First), versionKey(path, span.Last+1), order,
		func(key, _ []byte) (entry.ID, error) { return keyID(key), nil })
}

// At returns a path's newest entry with an id of at most point, or the zero Entry.
func (v *View) At(path string, point entry.ID) (entry.Entry, error) {
	return v.firstVersion(path, Span{1, point}, NewestFirst)
}

// After returns a path's oldest entry with an id above point, or the zero Entry.
func (v *View) After(path string, point entry.ID) (entry.Entry, error) {
	return v.firstVersion(path, Span{point + 1, Always.Last}, OldestFirst)
}

func (v *View) firstVersion(path string, span Span, order Order) (entry.Entry, error) {
	for id, err := range v.Versions(path, span, order) {
		if err != nil {
			return entry.Entry{}, err
		}
		found, err := v.Lookup([]entry.ID{id})
		return found[0], err
	}
	return entry.Entry{}, nil
}

// Head returns a path's head, whose ID is zero if the path has no history.
func (v *View) Head(path string) (Head, error) {
	heads, err := v.HeadsOf([]string{path})
	return heads[0], err
}

// HeadsOf is Head for many paths at once.
func (v *View) HeadsOf(paths []string) ([]Head, error) {
	heads := make([]Head, len(paths))
	err := v.seekEach(headTable, len(paths), func(i int) []byte {
		heads[i].Path = paths[i]
		return nameKey(headTable, paths[i])
	}, func(i int, value []byte) (err error) {
		heads[i], err = decodeHead(paths[i], value)
		return err
	})
	return heads, err
}

// Heads yields, sorted by path, the heads of dir and of every path below it,
// deleted ones included.
func (v *View) Heads(dir string) iter.Seq2[Head, error] {
	stem := strings.TrimSuffix(dir, "/")
	below := walk(v, nameKey(headTable, stem+"/"), nameKey(headTable, stem+string('/'+1)), OldestFirst,
		func(key, value []byte) (Head, error) { return decodeHead(string(key[1:]), value) })
	return func(yield func(Head, error) bool) {
		head, err := v.Head(stem)
		if (head.ID != 0 || err != nil) && !yield(head, err) || err != nil {
			return
		}
		below(yield)
	}
}

// Set yields the entries of a change set, oldest first. A set that does not
// exist has none.
func (v *View) Set(set entry.SetID) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		var last [1]uint64
		value, err := v.lookup(idKey(setTable, entry.ID(set)))
		if err == nil {
			err = decodeNumbers(value, 0, last[:])
		}
		if err != nil {
			yield(entry.Entry{}, v.home.damaged(err))
			return
		}
		for e, err := range v.Entries(Span{entry.ID(set), entry.ID(last[0])}, OldestFirst) {
			if (e.Set == set || err != nil) && !yield(e, err) {
				return
			}
		}
	}
}

// Object is stored content that has been looked up but not yet read.
type Object struct {
	hash  entry.Hash
	at    objects.Location // zero if the store lacks the content
	packs *objects.Packs
}

// Objects looks up stored content by its hashes.
func (v *View) Objects(hashes []entry.Hash) ([]Object, error) {
	found := make([]Object, len(hashes))
	err := v.seekEach(objectTable, len(hashes), func(i int) []byte {
		found[i] = Object{hash: hashes[i], packs: v.packs}
		return hashKey(objectTable, hashes[i])
	}, func(i int, value []byte) (err error) {
		found[i].at, err = decodeLocation(value)
		return err
	})
	return found, err
}

// Read returns the content, verified against its hash. It is safe for
// concurrent use, but not beside a commit.
func (o Object) Read() ([]byte, error) {
	if o.at.Length == 0 {
		return nil, fmt.Errorf("the store is %w: it lacks this content", ErrDamaged)
	}
	return o.packs.Read(o.at, o.hash)
}

// Content returns the stored content of a file's entry.
func (v *View) Content(e entry.Entry) ([]byte, error) {
	found, err := v.Objects([]entry.Hash{e.Hash})
	if err != nil {
		return nil, err
	}
	content, err := found[0].Read()
	if err != nil {
		return nil, fmt.Errorf("read entry %v: %w", e.ID, err)
	}
	return content, nil
}

// seekEach looks up n keys of one table, passing over those that are nil, and
// calls found for each that exists.
func (v *View) seekEach(table byte, n int, key func(i int) []byte, found func(i int, value []byte) error) error {
	keys, err := v.seeker(table)
	defer keys.close()
	for i := 0; i < n && err == nil; i++ {
		if k := key(i); k != nil {
			var (
				value []byte
				ok    bool
			)
			if value, ok, err = keys.seek(k); ok {
				err = found(i, value)
			}
		}
	}
	if err != nil {
		return v.home.damaged(err)
	}
	return nil
}

// walk yields what decode makes of each key from lower up to, but not including, upper.
func walk[T any](v *View, lower, upper []byte, order Order, decode func(key, value []byte) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if v.index == nil || string(lower) >= string(upper) {
			return
		}
		var item T
		keys, err := v.index.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
		if err != nil {
			yield(item, v.home.damaged(err))
			return
		}
		defer keys.Close()
		start, step := keys.First, keys.Next
		if order == NewestFirst {
			start, step = keys.Last, keys.Prev
		}
		for ok := start(); ok; ok = step() {
			if item, err = decode(keys.Key(), keys.Value()); err != nil {
				break
			}
			if !yield(item, nil) {
				return
			}
		}
		if keys.Error() != nil {
			err = keys.Error()
		}
		if err != nil {
			yield(item, v.home.damaged(err))
		}
	}
}
