package store

import (
	"fmt"
	"iter"

	"smartconfig/shared/entry"
)

// mark is a place in one path's history: an entry, or the start of a gap.
type mark struct {
	id  entry.ID
	gap entry.Cause
}

func (m mark) err(path string) error {
	return fmt.Errorf("that version of %s is %w (%s)", path, ErrNotKept, m.gap)
}

func (v *View) marks(path string, span Span, order Order) iter.Seq2[mark, error] {
	return walk(v, versionKey(path, span.First), versionKey(path, span.Last+1), order,
		func(key, value []byte) (mark, error) { return mark{keyID(key), entry.Cause(value)}, nil })
}

// marksInto also yields a gap that begins before the span and may reach into it.
func (v *View) marksInto(path string, span Span, order Order) iter.Seq2[mark, error] {
	return func(yield func(mark, error) bool) {
		if span.First > span.Last {
			return
		}
		opening, _, err := first(v.marks(path, Span{1, span.First}, NewestFirst))
		if err != nil {
			yield(mark{}, err)
			return
		}
		from := span.First
		if opening.gap != "" {
			from = opening.id
		}
		v.marks(path, Span{from, span.Last}, order)(yield)
	}
}

// Versions yields the ids of a path's entries within a span. Wherever some may
// be missing it yields ErrNotKept, after which the caller may go on.
func (v *View) Versions(path string, span Span, order Order) iter.Seq2[entry.ID, error] {
	return func(yield func(entry.ID, error) bool) {
		// pass yields any loss among the ids between two versions, and reports whether to go on.
		pass := func(between Span) bool {
			loss, found, err := v.lossIn(between)
			if err != nil {
				yield(0, err)
				return false
			}
			if found {
				return yield(0, loss.err(path))
			}
			return true
		}
		rest := span
		for m, err := range v.marksInto(path, span, order) {
			if err != nil {
				yield(0, err)
				return
			}
			passed, ahead := Span{rest.First, m.id - 1}, Span{m.id + 1, rest.Last}
			if order == NewestFirst {
				passed, ahead = ahead, passed
			}
			if m.gap != "" {
				err = m.err(path)
				m.id = 0
			}
			rest = ahead
			if !pass(passed) || !yield(m.id, err) {
				return
			}
		}
		pass(rest)
	}
}

// KeptVersions is Versions without word of what is missing. It is for listing
// history, never for finding what a path was.
func (v *View) KeptVersions(path string, span Span, order Order) iter.Seq2[entry.ID, error] {
	return func(yield func(entry.ID, error) bool) {
		for m, err := range v.marks(path, span, order) {
			if m.gap == "" && !yield(m.id, err) {
				return
			}
		}
	}
}

// At returns a path's newest entry with an id of at most point, or the zero
// Entry. It fails with ErrNotKept if that entry is gone, or may be.
func (v *View) At(path string, point entry.ID) (entry.Entry, error) {
	m, _, err := first(v.marks(path, Span{1, point}, NewestFirst))
	if err != nil {
		return entry.Entry{}, err
	}
	if err := v.Vouch(path, m.id, point); err != nil {
		return entry.Entry{}, err
	}
	return v.marked(path, m)
}

// After returns a path's oldest entry with an id above point, or the zero
// Entry. It fails with ErrNotKept if that entry is gone, or may be.
func (v *View) After(path string, point entry.ID) (entry.Entry, error) {
	m, found, err := first(v.marksInto(path, Span{point + 1, Always.Last}, OldestFirst))
	if err != nil {
		return entry.Entry{}, err
	}
	e, err := v.marked(path, m)
	if err != nil || e.What == entry.DidNotExist { // nothing ever comes before that
		return e, err
	}
	if !found {
		return entry.Entry{}, v.Vouch(path, point, v.Last())
	}
	loss, lost, err := v.lossIn(Span{point + 1, m.id})
	if err != nil {
		return entry.Entry{}, err
	}
	if lost {
		return entry.Entry{}, loss.err(path)
	}
	return e, nil
}

func (v *View) marked(path string, m mark) (entry.Entry, error) {
	if m.gap != "" {
		return entry.Entry{}, m.err(path)
	}
	found, err := v.Lookup([]entry.ID{m.id})
	return found[0], err
}
