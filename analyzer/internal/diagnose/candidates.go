package diagnose

import (
	"maps"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
)

// candidates returns the restores that might mend a fault, smallest first. Each
// names its entries, or its point and paths, so that it means the same when it is
// pasted as when it was printed.
func (t *timeline) candidates(fault *Fault, s suspects) (fixes []Fix) {
	cause := fault.Cause
	if len(s.together) > 0 {
		fixes = t.undoTogether(s.together, s.set)
	} else {
		fixes = slices.Concat(t.undo(cause), t.earlierVersions(s.past))
	}
	// One file may make no sense without others that changed with it or since.
	related := []Change{*cause}
	for _, change := range slices.Concat(s.together, t.changes[:len(t.changes)-len(s.past)]) {
		if len(fault.Findings.Concerning(change.After.Path)) > 0 || isAccountEdit(cause) && isAccountEdit(&change) {
			related = append(related, change)
		}
	}
	if len(outermost(related)) > 1 {
		fixes = append(fixes, t.restoreBefore(related))
	}
	if cause.Recorded() && len(s.set) > 1 {
		fixes = append(fixes, t.undoSet(cause.After.Set)...)
	}
	if since := t.changes[:t.depthOf(t.Good.Point)]; fault.Blocks() && t.Good.Number != 0 && len(since) > 0 {
		fixes = append(fixes, restoreAt(t.Good.Point, outermost(since)...))
	}
	return fixes
}

// undo names an unrecorded file by its path, which holds whether or not the
// recorder gets to it first. That is not so of a directory, whose latest change
// may soon be another.
func (t *timeline) undo(cause *Change) []Fix {
	switch path := cause.After.Path; {
	case cause.Recorded():
	case cause.Before.Kind != entry.Dir && cause.After.Kind != entry.Dir:
		return []Fix{{Args: []string{"undo", path}, Selector: restore.UndoPath(path)}}
	default:
		return []Fix{t.restoreBefore([]Change{*cause})}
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

// undoTogether leaves alone whatever else is in the changes' set.
func (t *timeline) undoTogether(changes, set []Change) (fixes []Fix) {
	top := &changes[0]
	stray := func(c Change) bool { return c.After.Set != set[0].After.Set }
	if top.Recorded() && len(changes) == len(set) && !slices.ContainsFunc(changes, stray) {
		fixes = t.undoSet(top.After.Set)
	}
	if top.Recorded() && top.deleted() && len(outermost(changes)) == 1 {
		fixes = append(fixes, t.undo(top)...)
	}
	return append(fixes, t.restoreBefore(changes))
}

// earlierVersions goes back through the versions of the path that past starts
// with, since the one before the cause may have had a fault of its own.
func (t *timeline) earlierVersions(past []Change) (fixes []Fix) {
	const most = 16
	cause := &past[0]
	for _, change := range past {
		before := change.Before.Entry
		if change.After.Path != cause.After.Path || before.ID == 0 {
			continue
		}
		fix := Fix{Args: []string{"restore", before.ID.String()}, Selector: restore.Entry(before)}
		if len(fixes) == 0 && before.SameContent(change.After.State) {
			fixes = append(fixes, metadataOnly(fix))
		}
		if fixes = append(fixes, fix); len(fixes) >= most {
			break
		}
	}
	return fixes
}

// pointBefore returns the last point that has none of some changes.
func (t *timeline) pointBefore(changes []Change) entry.ID {
	point := t.View.Last()
	for i := range changes {
		point = min(point, changes[i].order()-1)
	}
	return point
}

// restoreBefore leaves content alone if none of the changes touched any.
func (t *timeline) restoreBefore(changes []Change) Fix {
	fix := restoreAt(t.pointBefore(changes), outermost(changes)...)
	if slices.ContainsFunc(changes, func(c Change) bool { return !c.adjusted() }) {
		return fix
	}
	return metadataOnly(fix)
}

// outermost returns the sorted paths of some changes, less those within another.
func outermost(changes []Change) (paths []string) {
	changed := make(map[string]bool, len(changes))
	for i := range changes {
		changed[changes[i].After.Path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if !slices.ContainsFunc(slices.Collect(entry.Above(path)), func(dir string) bool { return changed[dir] }) {
			paths = append(paths, path)
		}
	}
	return paths
}

func restoreAt(point entry.ID, paths ...string) Fix {
	return Fix{Args: append([]string{"restore", "--at", point.String()}, paths...), Selector: restore.At(point, paths)}
}

func metadataOnly(fix Fix) Fix {
	fix.Args, fix.Options.MetadataOnly = append(slices.Clip(fix.Args), "--metadata-only"), true
	return fix
}
