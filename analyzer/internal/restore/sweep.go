package restore

import (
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
		for i := 0; err == nil && i < len(names); i++ {
			err = visitTree(cursor, entry.Join(path, names[i]), visit)
		}
		if err != nil {
			return err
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

// sweep deletes what lies aside of each of a plan's paths. First it looks for an
// edit that landed after the journal was written, which isNew tells from the
// path's step in whole and the state found. Such an edit is recorded or, if
// history cannot keep it, left where it lies and reported in the plan.
func (x *execution) sweep(w *work, whole, plan *Plan, isNew func(*Step, entry.State) bool) error {
	cursor := w.cursor()
	defer cursor.Close()
	for _, top := range w.where(func(s *Step) bool { return s.Action() != Adjust && (x.recovering || w.carrier(s.Path) == nil) }) {
		aside, found, keep := w.aside(top.Path), false, false
		var late []entry.Reading
		err := visitTree(cursor, aside, func(path string) error {
			reading, info, err := cursor.Read(path, scan.DefaultLimits.Content)
			reading.Path, reading.Stamp, found = top.Path+path[len(aside):], entry.Stamp{}, true
			if step := whole.step(reading.Path); step == nil {
				keep = true
			} else if !info.Special && isNew(step, reading.State) {
				late = append(late, reading)
			}
			return err
		})
		if cursor.Close(); err == nil && !keep && len(late) > 0 {
			keep, err = x.saveLate(whole, late)
		}
		switch {
		case err != nil:
			return err
		case keep:
			plan.Leftovers = append(plan.Leftovers, Leftover{Path: top.Path, Reason: SetAside, Detail: aside})
		case found:
			if err := w.removeTree(aside); err != nil {
				return err
			}
			x.checkpoint(Swept)
		}
	}
	return nil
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
