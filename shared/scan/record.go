package scan

import (
	"cmp"
	"slices"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// Recording says what to record and how to label it. The functions may be nil.
type Recording struct {
	// Targets is empty for the whole scope.
	Targets []Target
	Origin  entry.Origin
	Message string
	// Set is the change set to join, or zero to start one.
	Set entry.SetID
	// Clock gives each batch's time, in place of the machine's clock.
	Clock func() time.Time

	// Unsettled returns the paths that are being written, which are left for later.
	Unsettled func() []string
	// Admit sees each change before it is recorded. It may label it or turn it away.
	Admit func(*store.Delta) bool
	// Announce is given each batch's entries once they are durable.
	Announce func([]entry.Entry)
	// Between runs between two batches, told how many paths are left. It may
	// use the writer, but must leave it open.
	Between func(left int) error
}

// Result is what a recording did.
type Result struct {
	*Survey
	// Set is that of the entries, if there were any.
	Set     entry.SetID
	Entries int
}

// Record brings history up to date with the disk, under the writer's rules. It
// always reads content. Files are read under the lease, so no restore can come
// between a read and its entry; other writers go first between batches.
func (s *Scanner) Record(w *store.Writer, recording Recording) (Result, error) {
	survey, err := s.Survey(&w.View, Request{Targets: recording.Targets})
	if err != nil {
		return Result{}, err
	}
	rules, compiled, err := w.Rules()
	if err != nil {
		return Result{}, err
	}
	survey.secretsFirst(compiled)
	result := Result{Survey: survey, Set: recording.Set}
	for {
		if err := result.recordBatch(w, recording, rules); err != nil {
			return result, err
		}
		if survey.Len() == 0 {
			return result, survey.stampDirectories(w)
		}
		if err := w.GiveWay(); err != nil {
			return result, err
		}
		if recording.Between != nil {
			if err := recording.Between(survey.Len()); err != nil {
				return result, err
			}
		}
	}
}

// secretsFirst moves ahead what may be secret by its path or mode, so that a
// copy elsewhere is known for what it is even if it falls in an earlier batch.
func (s *Survey) secretsFirst(rules *scope.Scope) {
	var first []item
	rest := s.items[:0]
	for _, it := range s.items {
		if it.mayBeSecret(rules) {
			first = append(first, it)
		} else {
			rest = append(rest, it)
		}
	}
	s.items = slices.Insert(rest, 0, first...)
}

func (it item) mayBeSecret(rules *scope.Scope) bool {
	const othersRead = 0o004
	if it.kind != entry.File {
		return false
	}
	return it.mode&othersRead == 0 || rules.Digest(it.path)
}

// admits reports whether the caller lets a delta be recorded. It is asked only about changes.
func (r *Recording) admits(d *store.Delta) bool {
	return !d.Changed() || r.Admit == nil || r.Admit(d)
}

// recordBatch reads and commits the next batch. surveyed is the rules under which the survey was made.
func (r *Result) recordBatch(w *store.Writer, recording Recording, surveyed store.Rules) error {
	deltas, err := r.Next(&w.View)
	if err != nil {
		return err
	}
	slices.SortFunc(deltas, func(a, b store.Delta) int { return cmp.Compare(a.Path(), b.Path()) })
	batch := store.Batch{Origin: recording.Origin, Message: recording.Message, Set: r.Set}
	if recording.Clock != nil {
		batch.Time = recording.Clock()
	}
	batch.Deltas, err = r.admit(&w.View, deltas, recording)
	if err != nil {
		return err
	}
	r.noteEnclosed(batch.Deltas)
	batch.Facts, err = r.facts(&w.View, surveyed)
	if err != nil {
		return err
	}
	written, err := w.Append(batch)
	if len(written) > 0 {
		r.Set = written[0].Set
		r.Entries += len(written)
		if recording.Announce != nil {
			recording.Announce(written)
		}
	}
	return err
}

// noteEnclosed finds the new contents that only a directory outside the scope keeps
// from other users. History will have no mode for that directory, which may be opened later.
func (s *Survey) noteEnclosed(deltas []store.Delta) {
	const othersRead, allEnter = 0o004, 0o011
	encloses := map[string]bool{"/": false} // An image's mount point is often closed.
	for i := range deltas {
		d := &deltas[i]
		readable := d.NewContent() && d.After().Mode&othersRead != 0
		if !readable || s.rules.UserArea(d.Path()) != "" {
			continue
		}
		for dir := range entry.Above(d.Path()) {
			closed, known := encloses[dir]
			if !known && !s.rules.Covers(dir, true) {
				info, _ := s.scanner.Machine.Root.Stat(dir) // What cannot be looked at counts as closed.
				closed = info.Mode&allEnter != allEnter
			}
			encloses[dir] = closed
			d.Enclosed = d.Enclosed || closed
		}
	}
}

// admit returns the deltas that are to be recorded now. A path that is turned
// away before it has any history is noted as unseen, or its first entry would
// claim that it is new, unless an earlier scan has proven that it is.
func (s *Survey) admit(v *store.View, deltas []store.Delta, recording Recording) ([]store.Delta, error) {
	var paths []string
	if recording.Unsettled != nil {
		paths = recording.Unsettled()
	}
	unsettled := newPathSet(paths)
	if s.whole && len(paths) > 0 {
		if err := s.noteUnsettled(v, paths); err != nil {
			return nil, err
		}
	}
	admitted := deltas[:0]
	for i := range deltas {
		d := &deltas[i]
		if d.Unsteady() {
			d.Note = entry.StillChanging
		}
		switch {
		case !unsettled[d.Path()] && recording.admits(d):
			admitted = append(admitted, *d)
		case d.Before.ID == 0 && d.Absence == nil:
			s.unseen = append(s.unseen, d.Path())
		default:
			s.turnedAway = append(s.turnedAway, d.Path())
		}
	}
	return admitted, nil
}

// noteUnsettled notes that the scan does not account for paths that are being written.
// Such a path may have been in the middle of a rename when its directory was listed.
func (s *Survey) noteUnsettled(v *store.View, paths []string) error {
	heads, err := v.HeadsOf(paths)
	if err != nil {
		return err
	}
	p, err := newProver(v, s.currentMounts())
	if err != nil {
		return err
	}
	for _, head := range heads {
		if head.ID == 0 && p.absence(head.Path, false) == nil {
			s.unseen = append(s.unseen, head.Path)
		} else {
			s.turnedAway = append(s.turnedAway, head.Path)
		}
	}
	return nil
}

// facts returns what the next commit must carry besides its entries.
func (s *Survey) facts(v *store.View, surveyed store.Rules) (func([]entry.Entry) []store.FactUpdate, error) {
	updates, err := s.scanner.Machine.EpochUpdate(v)
	if err != nil {
		return nil, err
	}
	if points := s.currentMounts(); !slices.Equal(points, s.mounts.known) {
		updates = append(updates, mountPoints.Put(points))
		s.mounts.known = points
	}
	if !s.whole || s.Len() > 0 {
		return store.With(updates...), nil
	}
	losses, err := v.Losses()
	if err != nil {
		return nil, err
	}
	last, err := lastCoverage(v)
	if err != nil {
		return nil, err
	}
	return func(written []entry.Entry) []store.FactUpdate {
		through := v.Last() + entry.ID(len(written))
		for _, loss := range losses {
			if loss.Until == 0 {
				updates = append(updates, loss.Rescanned(through))
			}
		}
		return append(updates, s.coverageUpdate(last, surveyed, through)...)
	}, nil
}
