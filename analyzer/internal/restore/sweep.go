package restore

import (
	"errors"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// visitTree calls visit for everything at and below path, a directory after
// what it holds.
func visitTree(cursor *sysroot.Cursor, path string, visit func(path string) error) error {
	_, info, err := cursor.Stat(path)
	if err != nil || !info.Exists() {
		return err
	}
	if info.Kind == entry.Dir {
		dir, err := cursor.Dir(path)
		if err != nil {
			return err
		}
		names, err := dir.List()
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := visitTree(cursor, entry.Join(path, name), visit); err != nil {
				return err
			}
		}
	}
	return visit(path)
}

func (w *work) removeTree(top string) error {
	cursor := w.cursor()
	defer cursor.Close()
	return visitTree(cursor, top, func(path string) error {
		parent, name := entry.Split(path)
		dir, err := cursor.Dir(parent)
		if err != nil {
			return err
		}
		return dir.Remove(name)
	})
}

// sweep clears away what lies aside of each of a plan's paths. What history has is
// deleted, and the rest is shelved. First it looks for an edit that landed after the
// journal was written, which isNew tells from the path's step in whole and the
// state found. Such an edit is recorded or, if history cannot keep it, shelved and
// reported among the plan's leftovers.
func (x *execution) sweep(w *work, whole, plan *Plan, isNew func(*Step, entry.State) bool) error {
	for _, top := range w.where(func(s *Step) bool { return s.Action() != Adjust }) {
		if !x.recovering && w.carrier(top.Path) != nil {
			continue
		}
		found, err := w.inspectAside(top.Path, whole, isNew)
		if err != nil {
			return err
		}
		if !found.anything {
			continue
		}
		if !found.unstored && len(found.late) > 0 {
			found.unstored, err = x.saveLate(whole, found.late)
			if err != nil {
				return err
			}
		}
		if found.unstored {
			err = w.shelveAndReport(top, plan, x.recovering || top.SetsAside())
		} else {
			err = w.removeTree(w.aside(top.Path))
		}
		if err != nil {
			return err
		}
		x.checkpoint(Swept)
	}
	return nil
}

// remains is what lies aside of one path.
type remains struct {
	anything bool
	// unstored is set if history does not have all of it.
	unstored bool
	// late are the files that were edited after the journal was written.
	late []entry.Reading
}

func (w *work) inspectAside(top string, whole *Plan, isNew func(*Step, entry.State) bool) (remains, error) {
	cursor := w.cursor()
	defer cursor.Close()
	var found remains
	aside := w.aside(top)
	err := visitTree(cursor, aside, func(path string) error {
		reading, info, err := cursor.Read(path, scan.DefaultLimits.Content)
		if err != nil {
			return err
		}
		found.anything = true
		reading.Path = top + path[len(aside):]
		reading.Stamp = entry.Stamp{}
		step := whole.step(reading.Path)
		switch {
		case step == nil:
			found.unstored = true
		case step.Have.Kind == entry.Fingerprint && step.Have.SameContent(reading.State):
			found.unstored = true
		case !info.Special && isNew(step, reading.State):
			found.late = append(found.late, reading)
		}
		return nil
	})
	return found, err
}

// shelveAndReport counts as a leftover what the person was not told would be shelved.
func (w *work) shelveAndReport(top *Step, plan *Plan, foreseen bool) error {
	to, err := w.shelve(top.Path)
	if err != nil {
		return err
	}
	if foreseen {
		plan.Displaced = append(plan.Displaced, Displaced{top.Path, to})
	} else {
		plan.Leftovers = append(plan.Leftovers, Leftover{Path: top.Path, Reason: SetAside, Detail: to})
	}
	return nil
}

// shelveAll is the sweep of a restore without a store. It goes on past a failure,
// so that as little as possible is left beside the paths.
func (w *work) shelveAll() error {
	var failures error
	for _, step := range w.outermost() {
		failures = errors.Join(failures, w.shelveOrDiscard(step))
	}
	return failures
}

func (w *work) shelveOrDiscard(step *Step) error {
	aside := w.aside(step.Path)
	err := w.mend(step.Path)
	if err != nil {
		return err
	}
	cursor := w.cursor()
	defer cursor.Close()
	reading, info, err := cursor.Read(aside, scan.DefaultLimits.Content)
	if err != nil || !info.Exists() {
		return err
	}
	// A directory that was to go may have been moved in part, by a step that then failed.
	partlyMoved := step.clearsDirectory() && reading.Kind == entry.Dir
	if !w.placed[step.Path] && !partlyMoved {
		return w.removeTree(aside)
	}
	return w.shelveAndReport(step, w.Plan, true)
}

// mend ends an exchange that the filesystem could not make in one step, if one was cut short.
func (w *work) mend(path string) error {
	cursor := w.cursor()
	defer cursor.Close()
	parent, name := entry.Split(path)
	dir, err := cursor.Dir(parent)
	if sysroot.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	_, staged := entry.Split(w.aside(path))
	return dir.Mend(staged, name)
}

// saveLate records readings as the last state before the restore, unless one
// of them cannot be kept.
func (x *execution) saveLate(plan *Plan, late []entry.Reading) (unkeepable bool, err error) {
	deltas, err := x.writer.Compare(late)
	if err != nil || slices.ContainsFunc(deltas, func(d store.Delta) bool { return d.After().Kind == entry.Fingerprint }) {
		return true, err
	}
	// The journal is written again: if the restore is yet taken back, it is to this.
	return false, x.save(plan, deltas, true)
}
