package restore

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// ErrStuck marks an interrupted restore that can be brought to neither side.
var ErrStuck = errors.New("cannot recover the interrupted restore")

// Side is one end of a restore.
type Side string

// The sides, and where else a path can be found.
const (
	Old     Side = "old"
	New     Side = "new"
	between Side = "between" // part of its metadata is changed
	neither Side = "neither"
)

// Recovery is how an interrupted restore was brought to an end.
type Recovery struct {
	Set entry.SetID
	// Side is where its paths now are. It is empty if the restore was begun on
	// another machine, and so was left alone.
	Side  Side
	Paths int
	// Leftovers are the paths that are on neither side.
	Leftovers []Leftover
	// Displaced says where the restore has shelved what history does not have.
	Displaced []Displaced
}

// Recover brings any interrupted restore to an end. It writes nothing if there is none.
func (e *Engine) Recover(remount bool) error {
	view, err := e.Machine.Home.Read()
	if err != nil {
		return err
	}
	set, err := Interrupted(view)
	view.Close()
	if set == 0 {
		return err
	}
	return e.withRemounts(remount, func() error {
		writer, err := e.lease()
		if err != nil {
			return err
		}
		writer.Close() // Taking the lease has done the recovery.
		return nil
	})
}

// Abandon forgets every interrupted restore, and returns their sets. Their paths
// stay as they are, and so do their temporary files.
func (e *Engine) Abandon() (sets []entry.SetID, err error) {
	if err := e.Machine.Home.Check(); err != nil {
		return nil, err
	}
	writer, err := e.Machine.Lease(store.LeaseOptions{Patience: e.Patience, UseReserve: true})
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	open, err := openJournals(&writer.View)
	if err != nil {
		return nil, err
	}
	var drops []store.FactUpdate
	for _, j := range open {
		sets = append(sets, j.Set)
		drops = append(drops, j.drop()...)
	}
	_, err = writer.Append(store.Batch{Facts: store.With(drops...)})
	return sets, err
}

func (e *Engine) recoverAll(writer *store.Writer) error {
	open, err := openJournals(&writer.View)
	if err != nil {
		return err
	}
	for _, j := range open {
		recovery := Recovery{Set: j.Set, Paths: len(j.Steps)}
		if e.Machine.Identity().SameMachine(machine.Identity{Machine: j.Machine}) {
			x := &execution{operation: &operation{Engine: e, view: &writer.View}, writer: writer, journal: &j}
			recovery, err = x.recover(New)
			if err != nil {
				return fmt.Errorf("%w %v: %w", ErrStuck, j.Set, err)
			}
		}
		if e.Recovered != nil {
			e.Recovered(recovery)
		}
	}
	return nil
}

// recover brings the journal's paths to one side: the preferred one if that can
// be done, but the old one if none has left it. It judges by the disk alone, so
// it can itself be interrupted and run again.
func (x *execution) recover(preferred Side) (Recovery, error) {
	// The person agreed to all of this when the restore began.
	x.options = Options{Force: true, Message: x.options.Message}
	x.recovering = true
	whole, sides, err := x.takeStock()
	if err != nil {
		return Recovery{}, err
	}
	order := []Side{New, Old}
	anyMoved := slices.Contains(sides, New) || slices.Contains(sides, between)
	if preferred == Old || !anyMoved {
		order = []Side{Old, New}
	}
	recovery := Recovery{Set: x.journal.Set, Paths: len(whole.Steps), Leftovers: whole.Leftovers}
	var failures error
	for attempt, side := range order {
		if side == Old {
			err = x.unshelve(whole, sides)
			if err != nil {
				failures = cmp.Or(failures, err)
				continue
			}
		}
		if attempt > 0 || len(whole.Displaced) > 0 {
			whole, sides, err = x.takeStock()
			if err != nil {
				return Recovery{}, err
			}
		}
		plan, err := x.plan(toSide(whole, side))
		if err != nil {
			return Recovery{}, err
		}
		// Content that was given, not taken from history, is gone with the process.
		if attempt == 0 && slices.ContainsFunc(plan.Leftovers, lacksContent) {
			continue
		}
		if err := x.applyRemainder(plan, whole); err != nil {
			failures = cmp.Or(failures, err)
			continue
		}
		recovery.Side = side
		recovery.Leftovers = append(recovery.Leftovers, plan.Leftovers...)
		recovery.Displaced = slices.Concat(whole.Displaced, plan.Displaced)
		return recovery, x.recordRecovery(whole, side)
	}
	return Recovery{}, failures
}

// applyRemainder carries out the plan for what is left to do of the journal's whole plan.
func (x *execution) applyRemainder(plan, whole *Plan) error {
	if _, err := x.preflight(plan); err != nil {
		return err
	}
	plan.locked = x.journal.Locked
	return x.apply(plan, whole)
}

func lacksContent(left Leftover) bool {
	return slices.Contains([]Reason{Damaged, NotKept, NeverStored, Protected}, left.Reason)
}

// unshelve puts back what the restore has shelved, unless its path was changed by hand since.
func (x *execution) unshelve(whole *Plan, sides []Side) error {
	w, err := x.newWork(whole, x.journal.Token)
	if err != nil {
		return err
	}
	for i := range whole.Steps {
		at := slices.IndexFunc(whole.Displaced, func(moved Displaced) bool { return moved.Path == whole.Steps[i].Path })
		if at < 0 || sides[i] != New {
			continue
		}
		err := w.unshelve(whole.Displaced[at])
		if err != nil {
			return err
		}
	}
	return nil
}

// takeStock returns the journal's plan and the side that each step is on, having
// cleared away every temporary file.
func (x *execution) takeStock() (*Plan, []Side, error) {
	whole, err := x.journal.plan(x.view)
	if err != nil {
		return nil, nil, err
	}
	w, err := x.newWork(whole, x.journal.Token)
	if err != nil {
		return nil, nil, err
	}
	err = w.checkWritable()
	if err != nil {
		return nil, nil, err
	}
	for _, step := range w.outermost() {
		err := w.mend(step.Path)
		if err != nil {
			return nil, nil, err
		}
	}
	sides := make([]Side, len(whole.Steps))
	byPath := map[string]Side{}
	survey, err := x.eachDelta(scan.Exactly(whole.Paths()...), func(d *store.Delta) error {
		if step := whole.step(d.Path()); step != nil {
			byPath[d.Path()] = step.sideOf(d.After())
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if len(survey.Away) > 0 {
		return nil, nil, Leftover{Path: survey.Away[0], Reason: NotMounted}
	}
	if len(survey.Failed) > 0 {
		return nil, nil, Leftover{Path: survey.Failed[0], Reason: Unreachable, Detail: unix.EIO.Error()}
	}
	for i := range whole.Steps {
		sides[i] = byPath[whole.Steps[i].Path]
	}
	err = x.sweep(w, whole, whole, func(step *Step, aside entry.State) bool {
		// Beside a path that is still old lies only what was being staged.
		empty := aside.Kind == entry.File && aside.Size == 0
		ours := byPath[step.Path] == Old || aside.SameContent(step.Want) || empty
		return !ours && !sameButFlags(aside, step.Have)
	})
	if err != nil {
		return nil, nil, err
	}
	// What was renamed before a kill may not be on the disk yet.
	err = w.syncExisting()
	if err != nil {
		return nil, nil, err
	}
	// The sweep may have saved a later state.
	latest, err := x.journal.plan(x.view)
	if err != nil {
		return nil, nil, err
	}
	latest.Leftovers = whole.Leftovers
	latest.Displaced, err = w.findShelved()
	return latest, sides, err
}

// sideOf says where a path in the given state stands.
func (s *Step) sideOf(now entry.State) Side {
	owned := func(side entry.State) bool { return now.UID == side.UID && now.GID == side.GID }
	adjusts := s.Action() == Adjust
	switch {
	case now.Same(s.Have), !adjusts && sameButFlags(now, s.Have):
		return Old
	case !now.SameContent(s.Want):
		return neither
	}
	// New content gets its metadata before it is placed. An adjustment is made in several calls.
	complete := !adjusts || now.Same(s.Want)
	if owned(s.Want) && now.Mode == s.Want.Mode && complete {
		return New
	}
	const permissions = 0o777
	passing := []entry.Mode{s.Have.Mode & permissions, s.Want.Mode & permissions, s.Have.Mode & s.Want.Mode & permissions}
	eitherOwner := owned(s.Have) || owned(s.Want)
	if adjusts && eitherOwner && slices.Contains(passing, now.Mode&permissions) {
		return between
	}
	return neither
}

// toSide selects what is left to do to bring a journal's plan to one side.
func toSide(whole *Plan, side Side) Selector {
	byHand := func(*store.Delta) (goal, error) { return deny(FixedByHand, ""), nil }
	return func(*operation) (*selection, error) {
		return &selection{request: scan.Exactly(whole.Paths()...), stray: byHand, goal: func(d *store.Delta) (goal, error) {
			step := whole.step(d.Path())
			switch {
			case step == nil:
				return goal{}, nil
			case step.sideOf(d.After()) == neither:
				return byHand(d)
			case side == Old:
				return goal{wanted: true, state: step.Have, from: step.Saved, removesUnstored: true}, nil
			}
			return goal{wanted: true, state: step.Want, from: step.From, removesUnstored: true}, nil
		}}, nil
	}
}

// recordRecovery records where each path has ended up, and drops the journal.
func (x *execution) recordRecovery(whole *Plan, side Side) error {
	request := scan.Exactly(whole.Paths()...)
	err := x.eachBatch(request, func(deltas []store.Delta, _ bool) error {
		var restored []store.Delta
		for _, d := range deltas {
			step := whole.step(d.Path())
			if step == nil || step.sideOf(d.After()) == neither {
				continue
			}
			recorded := d.Before.Origin == entry.Restore && d.Before.Set == x.journal.Set
			needsEntry := !recorded || d.Changed()
			switch {
			case side == New && step.sideOf(d.After()) != Old && needsEntry:
				x.label(&d, step.From)
			case side == Old && d.Changed():
				x.label(&d, step.Saved)
			default:
				continue
			}
			restored = append(restored, d)
		}
		return x.appendRestored(restored, false)
	})
	if err != nil {
		return err
	}
	// Whatever still differs was done by hand, and is no part of the restore's set.
	return x.eachBatch(request, func(deltas []store.Delta, last bool) error {
		batch := store.Batch{Deltas: deltas, Origin: entry.Manual}
		if last {
			batch.Facts = store.With(x.journal.drop()...)
		}
		_, err := x.writer.Append(batch)
		return err
	})
}

// existingDirs returns the directories of the plan's paths that are on the disk.
func (w *work) existingDirs() []string {
	cursor := w.cursor()
	defer cursor.Close()
	var dirs []string
	for _, path := range w.Paths() {
		dir, _ := entry.Split(path)
		if _, err := cursor.Dir(dir); err == nil {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (w *work) syncExisting() error { return w.syncDirs(w.existingDirs()) }

func (w *work) checkWritable() error {
	cursor := w.cursor()
	defer cursor.Close()
	blocked := &ReadOnlyError{}
	for _, path := range w.existingDirs() {
		dir, err := cursor.Dir(path)
		if err != nil {
			return err
		}
		blocked.Mounts, _, err = withMountOf(blocked.Mounts, w.Machine.Root, dir)
		if err != nil {
			return err
		}
	}
	if len(blocked.Mounts) > 0 {
		return blocked
	}
	return nil
}
