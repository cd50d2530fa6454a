package history

import (
	"container/heap"
	"iter"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// entriesBelow merges the histories of every path at or below dirs.
func entriesBelow(v *store.View, dirs []string, span store.Span) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		queue, err := newTrails(v, dirs, span)
		if err != nil {
			yield(entry.Entry{}, err)
			return
		}
		// Entries are looked up in growing runs: most callers want only the first few.
		for run := 16; len(queue) > 0; run = min(2*run, 1024) {
			entries, err := queue.take(v, span, run)
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			for _, e := range entries {
				if !yield(e, nil) {
					return
				}
			}
		}
	}
}

// trail is what is left of one path's ids, newest first. More may follow them.
type trail struct {
	path string
	ids  []entry.ID
}

// refill loads the path's newest ids within a span.
func (t *trail) refill(v *store.View, span store.Span) error {
	const most = 64
	for id, err := range v.KeptVersions(t.path, span, store.NewestFirst) {
		if err != nil {
			return err
		}
		t.ids = append(t.ids, id)
		if len(t.ids) == most {
			break
		}
	}
	return nil
}

// trails is a heap with the newest id on top.
type trails []*trail

func (t trails) Len() int           { return len(t) }
func (t trails) Less(i, j int) bool { return t[i].ids[0] > t[j].ids[0] }
func (t trails) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t *trails) Push(any)          { panic("trails only shrink") }

func (t *trails) Pop() any {
	*t = (*t)[:len(*t)-1]
	return nil
}

func newTrails(v *store.View, dirs []string, span store.Span) (trails, error) {
	var queue trails
	seen := map[string]bool{}
	for _, dir := range dirs {
		for head, err := range v.Heads(dir) {
			if err != nil {
				return nil, err
			}
			if seen[head.Path] || head.ID < span.First {
				continue
			}
			seen[head.Path] = true
			t := &trail{path: head.Path}
			if head.ID <= span.Last {
				t.ids = []entry.ID{head.ID}
			} else if err := t.refill(v, span); err != nil {
				return nil, err
			}
			if len(t.ids) > 0 {
				queue = append(queue, t)
			}
		}
	}
	heap.Init(&queue)
	return queue, nil
}

// take removes up to n of the newest ids, and returns their entries.
func (t *trails) take(v *store.View, span store.Span, n int) ([]entry.Entry, error) {
	var ids []entry.ID
	for len(ids) < n && len(*t) > 0 {
		top := (*t)[0]
		id := top.ids[0]
		top.ids = top.ids[1:]
		ids = append(ids, id)
		if len(top.ids) == 0 {
			if err := top.refill(v, store.Span{First: span.First, Last: id - 1}); err != nil {
				return nil, err
			}
		}
		if len(top.ids) == 0 {
			heap.Pop(t)
		} else {
			heap.Fix(t, 0)
		}
	}
	return v.Lookup(ids)
}
