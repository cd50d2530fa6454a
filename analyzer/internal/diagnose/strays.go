package diagnose

import (
	"cmp"
	"slices"
	"time"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// A recursive command is often gone before the recorder has looked up the writer
// of its last changes. Those then go in another set than its first.
const (
	strayGap  = 10 * time.Second // between two entries of one command, on a busy machine
	maxStrays = 1 << 16          // on each side of the cause
)

// withStrays returns the changes of a cause's set, and those around it that may
// be of the same command: recorded in one run with it, where either writer is unknown.
func (t *timeline) withStrays(cause *Change, set []Change) ([]Change, error) {
	if cause.After.Origin != entry.Auto || !cause.deleted() && !cause.adjusted() {
		return set, nil
	}
	earlier, err := t.strays(cause.After, store.Span{First: 1, Last: cause.After.ID}, store.NewestFirst)
	if err != nil {
		return nil, err
	}
	later, err := t.strays(cause.After, store.Span{First: cause.After.ID, Last: store.Always.Last}, store.OldestFirst)
	if err != nil {
		return nil, err
	}
	entries := slices.Concat(earlier, later)
	slices.SortFunc(entries, func(a, b entry.Entry) int { return cmp.Compare(a.ID, b.ID) })
	strays, err := t.changesOf(entries)
	inSet := map[string]bool{}
	for i := range set {
		inSet[set[i].After.Path] = true
	}
	return slices.Concat(set, only(strays, func(c *Change) bool { return !inSet[c.After.Path] })), err
}

// strays walks away from an entry for as long as the recorder went on without a pause.
func (t *timeline) strays(cause entry.Entry, span store.Span, order store.Order) (found []entry.Entry, err error) {
	last, looked := cause.Time, 0
	for e, err := range t.View.Entries(span, order) {
		if looked++; err != nil || e.Origin != entry.Auto || e.Time.Sub(last).Abs() > strayGap || looked > maxStrays {
			return found, err
		}
		if last = e.Time; e.Set != cause.Set && !e.By.Packaged() && (e.By.User == "" || cause.By.User == "") {
			found = append(found, e)
		}
	}
	return found, nil
}

// changesOf sums up some entries, oldest first, by path.
func (t *timeline) changesOf(entries []entry.Entry) (known []Change, err error) {
	changes, err := history.NetChanges(t.View, entries)
	for _, c := range changes {
		if c.Before.Known && !c.Before.Same(c.After.State) {
			known = append(known, Change{Before: c.Before, After: c.After})
		}
	}
	return known, err
}
