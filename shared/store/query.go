package store

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"smartconfig/shared/entry"
)

// Order is the direction of a walk through history.
type Order bool

// The orders.
const (
	OldestFirst Order = false
	NewestFirst Order = true
)

// Span is a range of ids, both ends included.
type Span struct {
	First entry.ID `json:"first"`
	Last  entry.ID `json:"last"`
}

func (s Span) String() string {
	if s.First == s.Last {
		return "entry " + s.First.String()
	}
	return fmt.Sprintf("entries %v to %v", s.First, s.Last)
}

// subject returns the span as the start of a sentence, verb included.
func (s Span) subject() string {
	if s.First == s.Last {
		return s.String() + " is"
	}
	return s.String() + " are"
}

// Always is the span of all history.
var Always = Span{1, math.MaxInt64}

// Last returns the highest id given out.
func (v *View) Last() entry.ID { return v.tip.last }

// Entry returns the entry with an id, or else ErrNoEntry or ErrNotKept.
func (v *View) Entry(id entry.ID) (entry.Entry, error) {
	e, found, err := first(v.Entries(Span{id, id}, OldestFirst))
	switch {
	case found || err != nil:
		return e, err
	case id == 0 || id > v.Last():
		return e, fmt.Errorf("%w: %v", ErrNoEntry, id)
	}
	return e, fmt.Errorf("entry %v is %w", id, ErrNotKept)
}

// Entries yields those entries of a span that are kept, each with the message of any Annotation.
func (v *View) Entries(span Span, order Order) iter.Seq2[entry.Entry, error] {
	return v.annotated(v.storedEntries(span, order))
}

// storedEntries is Entries without annotations, which recording has no need to read.
func (v *View) storedEntries(span Span, order Order) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range v.Timeline(span, order) {
			if e.Gap == "" && !yield(e, err) {
				return
			}
		}
	}
}

// Timeline yields entries as they are stored, with the start of each gap among them.
// A time must be turned into a point through this, or it could land ahead of a gap that it is in.
func (v *View) Timeline(span Span, order Order) iter.Seq2[entry.Entry, error] {
	return walk(v, idKey(entryTable, span.First), idKey(entryTable, span.Last+1), order,
		func(_, line []byte) (entry.Entry, error) { return entry.ParseLine(string(line)) })
}

// Lookup is Entry for many ids at once. An id of zero gives the zero Entry.
func (v *View) Lookup(ids []entry.ID) ([]entry.Entry, error) {
	found, err := v.lookupStored(ids)
	if err != nil {
		return found, err
	}
	for i := range found {
		if err := v.annotate(&found[i]); err != nil {
			return found, err
		}
	}
	return found, nil
}

// lookupStored is Lookup without annotations.
func (v *View) lookupStored(ids []entry.ID) ([]entry.Entry, error) {
	found := make([]entry.Entry, len(ids))
	err := v.parseEach(ids, found)
	if err != nil {
		return found, err
	}
	for i, id := range ids {
		if found[i].ID == id && found[i].Gap == "" {
			continue
		}
		found[i], err = v.Entry(id) // which says why it is not there
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// parseEach fills found with whichever of the ids the index has, gaps included.
func (v *View) parseEach(ids []entry.ID, found []entry.Entry) error {
	return v.seekEach(entryTable, len(ids), func(i int) []byte {
		if ids[i] == 0 {
			return nil
		}
		return idKey(entryTable, ids[i])
	}, func(i int, line []byte) (err error) {
		found[i], err = entry.ParseLine(string(line))
		return err
	})
}

// Head returns a path's head, whose ID is zero if the path has no history.
func (v *View) Head(path string) (Head, error) {
	heads, err := v.HeadsOf([]string{path})
	return heads[0], err
}

// HeadsOf is Head for many paths at once.
func (v *View) HeadsOf(paths []string) ([]Head, error) {
	heads := make([]Head, len(paths))
	for i, path := range paths {
		heads[i].Path = path
	}
	err := v.seekEach(headTable, len(paths), func(i int) []byte {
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
		if err != nil {
			yield(head, err)
			return
		}
		if head.ID != 0 && !yield(head, nil) {
			return
		}
		below(yield)
	}
}

// Set yields the entries of a change set, oldest first, and then ErrNotKept if
// there were more, or may have been. A set that does not exist has none.
func (v *View) Set(set entry.SetID) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		span, err := v.setSpan(set)
		if err != nil {
			yield(entry.Entry{}, err)
			return
		}
		for e, err := range v.Entries(span, OldestFirst) {
			if err != nil {
				yield(e, err)
				return
			}
			if e.Set == set && !yield(e, nil) {
				return
			}
		}
		if err := v.checkSetWhole(set, span); err != nil {
			yield(entry.Entry{}, err)
		}
	}
}

func (v *View) setSpan(set entry.SetID) (Span, error) {
	value, err := v.lookup(idKey(setTable, entry.ID(set)))
	if err != nil {
		return Span{}, err
	}
	var last [1]uint64
	if err := decodeNumbers(value, 0, last[:]); err != nil {
		return Span{}, v.home.damaged(err)
	}
	return Span{entry.ID(set), entry.ID(last[0])}, nil
}

// checkSetWhole fails with ErrNotKept if some of a set's entries are gone, or may be.
func (v *View) checkSetWhole(set entry.SetID, span Span) error {
	partial := func() error { return fmt.Errorf("set %v is %w in full", set, ErrNotKept) }
	_, err := v.Entry(span.First)
	switch {
	case errors.Is(err, ErrNoEntry):
		return nil
	case errors.Is(err, ErrNotKept):
		return partial()
	case err != nil:
		return err
	}
	_, thinned, err := thinnedSets.Numbered(uint64(set)).Get(v)
	if err != nil {
		return err
	}
	_, lost, err := v.lossIn(Span{span.First, span.Last + 1})
	if thinned || lost {
		return partial()
	}
	return err
}
