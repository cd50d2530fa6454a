package history

import (
	"bytes"
	"container/heap"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// ErrNoHistory says that nothing was ever recorded at or below a path.
var ErrNoHistory = errors.New("has no history")

func notKept(err error) bool { return errors.Is(err, store.ErrNotKept) }

// Query picks entries. Its zero fields pick everything, but Span must be set.
type Query struct {
	// Paths each stand for everything below them.
	Paths []string
	Span  store.Span
	// Tier is the least important tier that is wanted.
	Tier uint8
	// By is a user, a program or a package manager, and ByAlias another name for the same.
	By, ByAlias string
	// Search picks the entries that change how often it occurs in their path's content.
	Search string
	// Reveal lets Search see masked values.
	Reveal bool
}

// Log yields the entries that a query picks, newest first. With paths, its cost
// does not depend on what else history holds.
func Log(v *store.View, q Query) iter.Seq2[entry.Entry, error] {
	candidates := v.Entries(q.Span, store.NewestFirst)
	if len(q.Paths) > 0 && !slices.Contains(q.Paths, "/") {
		candidates = entriesBelow(v, q.Paths, q.Span)
	}
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range candidates {
			picked := false
			if err == nil {
				picked, err = q.picks(v, e)
			}
			if (picked || err != nil) && !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// CheckRecorded fails with ErrNoHistory for the first of paths that has none.
func CheckRecorded(v *store.View, paths []string) error {
	for _, path := range paths {
		err := fmt.Errorf("%s %w", path, ErrNoHistory)
		for _, err = range v.Heads(path) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q Query) picks(v *store.View, e entry.Entry) (bool, error) {
	if q.Tier != 0 && e.Tier > q.Tier || q.By != "" && !answersTo(e.By, q.By) && !answersTo(e.By, q.ByAlias) {
		return false, nil
	}
	if q.Search == "" {
		return true, nil
	}
	before, err := Previous(v, e)
	if err == nil && before.SameContent(e.State) {
		return false, nil
	}
	var was, is int
	if err == nil {
		was, err = q.occurrences(v, before)
	}
	if err == nil {
		is, err = q.occurrences(v, e)
	}
	if notKept(err) {
		return false, nil
	}
	return was != is, err
}

// answersTo lets a manager's family stand for it: apt for apt-get, dnf for dnf-automatic.
func answersTo(by entry.Author, name string) bool {
	manager := by.Package.Manager()
	return name != "" && (name == by.User || name == by.Program || name == manager || strings.HasPrefix(manager, name+"-"))
}

// occurrences sees only what a diff would show, or a search could be used to
// guess a secret.
func (q Query) occurrences(v *store.View, e entry.Entry) (int, error) {
	content := []byte(e.Target)
	if e.Kind == entry.File {
		secret, err := v.Secret(e.Path, e.State)
		if secret || err != nil {
			return 0, err
		}
		if content, err = v.Content(e); err != nil {
			return 0, err
		}
	}
	if !q.Reveal && bytes.Contains(content, []byte(q.Search)) {
		content, _ = redact.Mask(e.Path, content)
	}
	return bytes.Count(content, []byte(q.Search)), nil
}

// entriesBelow merges the histories of every path at or below dirs.
func entriesBelow(v *store.View, dirs []string, span store.Span) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		queue, err := newTrails(v, dirs, span)
		// Entries are looked up in growing runs: most callers want only the first few.
		for run := 16; err == nil && len(queue) > 0; run = min(2*run, 1024) {
			var (
				ids     []entry.ID
				entries []entry.Entry
			)
			if ids, err = queue.take(v, span, run); err == nil {
				entries, err = v.Lookup(ids)
			}
			for i := 0; err == nil && i < len(entries); i++ {
				if !yield(entries[i], nil) {
					return
				}
			}
		}
		if err != nil {
			yield(entry.Entry{}, err)
		}
	}
}

// trail is what is left of one path's ids, newest first. More may follow them.
type trail struct {
	path string
	ids  []entry.ID
}

// refill loads the next ids, which are those up to last.
func (t *trail) refill(v *store.View, span store.Span) error {
	const most = 64
	for id, err := range v.KeptVersions(t.path, span, store.NewestFirst) {
		if err != nil {
			return err
		}
		if t.ids = append(t.ids, id); len(t.ids) == most {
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

// take removes up to n of the newest ids.
func (t *trails) take(v *store.View, span store.Span, n int) ([]entry.ID, error) {
	var ids []entry.ID
	for len(ids) < n && len(*t) > 0 {
		top := (*t)[0]
		id := top.ids[0]
		if ids, top.ids = append(ids, id), top.ids[1:]; len(top.ids) == 0 {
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
	return ids, nil
}
