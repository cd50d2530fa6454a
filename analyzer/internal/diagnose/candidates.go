package diagnose

import (
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
)

// setOf returns what was done together with a change, by path. All that is not
// recorded counts as one set.
func (t *timeline) setOf(cause *Change) (set []Change, err error) {
	if !cause.Recorded() {
		return t.unrecorded, nil
	}
	members, err := history.Set(t.View, cause.After.Set)
	if err != nil {
		return nil, unlessNotKept(err)
	}
	changes, err := history.Changes(t.View, members)
	for _, c := range changes {
		if c.Before.Known && !c.Before.Same(c.After.State) {
			set = append(set, Change{Before: c.Before, After: c.After})
		}
	}
	return set, err
}

// candidates returns the restores that might mend a fault, smallest first.
func (t *timeline) candidates(fault *Fault, past, set, swept []Change) (fixes []Fix) {
	cause := fault.Cause
	if len(swept) > 0 {
		fixes = t.undoSweep(swept, len(set))
	} else {
		fixes = slices.Concat(t.undo(cause), t.earlierVersions(past))
	}
	// One file may make no sense without others that changed with it or since.
	paths := []string{cause.After.Path}
	for _, change := range t.changes[:len(t.changes)-len(past)] {
		if other := change.After.Path; len(fault.Findings.Concerning(other)) > 0 && !entry.WithinAny(other, paths) {
			paths = append(paths, other)
		}
	}
	if len(paths) > 1 {
		fixes = append(fixes, restoreAt(t.pointBefore(cause), paths...))
	}
	if cause.Recorded() && len(set) > 1 {
		fixes = append(fixes, t.undoSet(cause.After.Set)...)
	}
	if fault.Blocks() && t.Good.Number != 0 {
		fixes = append(fixes, Fix{Args: []string{"restore", "--at", "good"}, Selector: restore.At(t.Good.Point, nil)})
	}
	return fixes
}

// undo names an unrecorded change by its path, which holds whether or not the
// recorder gets to it first.
func (t *timeline) undo(cause *Change) []Fix {
	if path := cause.After.Path; !cause.Recorded() {
		return []Fix{{Args: []string{"undo", path}, Selector: restore.UndoPath(path)}}
	}
	entries, err := history.WithContents(t.View, cause.After)
	if err != nil {
		return nil
	}
	return []Fix{{Args: []string{"undo", cause.After.ID.String()}, Selector: restore.UndoEntries(entries)}}
}

func (t *timeline) undoSet(set entry.SetID) []Fix {
	members, err := history.Set(t.View, set)
	if err != nil {
		return nil
	}
	return []Fix{{Args: []string{"undo", set.String()}, Selector: restore.UndoEntries(members)}}
}

// undoSweep leaves alone whatever else is in the sweep's set.
func (t *timeline) undoSweep(swept []Change, setSize int) (fixes []Fix) {
	top := &swept[0]
	common, point := top.After.Path, t.pointBefore(top)
	for i := range swept {
		point = min(point, t.pointBefore(&swept[i]))
		for !entry.Within(swept[i].After.Path, common) {
			common, _ = entry.Split(common)
		}
	}
	switch whole := len(swept) == setSize; {
	case whole && top.Recorded():
		fixes = t.undoSet(top.After.Set)
	case whole:
		fixes = t.undo(&Change{After: entry.Entry{Path: common}})
	}
	if top.After.Kind != entry.Absent {
		return append(fixes, metadataOnly(restoreAt(point, common)))
	}
	return slices.Concat(fixes, t.undo(top), []Fix{restoreAt(point, top.After.Path)})
}

// earlierVersions goes back through the versions of the path that past starts
// with, since the one before the cause may have had a fault of its own.
func (t *timeline) earlierVersions(past []Change) (fixes []Fix) {
	const most = 16
	cause, later := &past[0], 0
	for _, change := range t.changes[:len(t.changes)-len(past)] {
		if change.After.Path == cause.After.Path {
			later++
		}
	}
	for _, change := range past {
		before := change.Before.Entry
		if change.After.Path != cause.After.Path || before.ID == 0 {
			continue
		}
		fix := Fix{Args: []string{"restore", before.ID.String()}, Selector: restore.Entry(before)}
		if len(fixes) == 0 && before.SameContent(change.After.State) {
			fixes = append(fixes, metadataOnly(fix))
		}
		fix.Discards = later
		if fixes, later = append(fixes, fix), later+1; len(fixes) >= most {
			break
		}
	}
	return fixes
}

func (t *timeline) pointBefore(c *Change) entry.ID {
	if c.Recorded() {
		return c.After.ID - 1
	}
	return t.View.Last()
}

func restoreAt(point entry.ID, paths ...string) Fix {
	return Fix{Args: append([]string{"restore", "--at", point.String()}, paths...), Selector: restore.At(point, paths)}
}

func metadataOnly(fix Fix) Fix {
	fix.Args, fix.Options.MetadataOnly = append(slices.Clip(fix.Args), "--metadata-only"), true
	return fix
}
