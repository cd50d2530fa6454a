package scan

import (
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// Next reads the survey's next batch of paths and sets them against the view.
// It returns a delta for each, changed or not. Call it while Len is above zero.
func (s *Survey) Next(v *store.View) ([]store.Delta, error) {
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	deltas, err := v.Compare(s.read(rules, s.takeBatch()))
	if err != nil {
		return nil, err
	}
	// A filesystem may have been unmounted since the survey.
	if slices.ContainsFunc(deltas, func(d store.Delta) bool { return d.Changed() }) {
		points := slices.Concat(s.mounts.relevant, s.mounts.seen)
		slices.Sort(points)
		s.Away = s.scanner.away(rules, slices.Compact(points))
		s.unseen = append(s.unseen, s.Away...)
	}
	deltas = slices.DeleteFunc(deltas, func(d store.Delta) bool {
		vanished := d.Before.ID == 0 && d.After().Kind == entry.Absent
		if vanished {
			s.unseen = append(s.unseen, d.Path())
		}
		return vanished || entry.WithinAny(d.Path(), s.Away)
	})
	return deltas, s.prove(v, deltas)
}

// Each reads all that is left of the survey, and hands over the deltas one by one.
func (s *Survey) Each(v *store.View, each func(*store.Delta) error) error {
	for s.Len() > 0 {
		deltas, err := s.Next(v)
		if err == nil && s.Expect != nil {
			err = s.Expect(deltas)
		}
		for i := 0; err == nil && i < len(deltas); i++ {
			err = each(&deltas[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Survey) takeBatch() []item {
	limits := s.scanner.Limits
	n, size := 0, int64(0)
	// Two at least, or a run of large files would keep only one core busy.
	for ; n < min(len(s.items), limits.BatchPaths) && (size < limits.BatchBytes || n < 2); n++ {
		size += min(s.items[n].stamp.Size, limits.Content)
	}
	batch := s.items[:n]
	s.items = s.items[n:]
	return batch
}

// read leaves out the items that it cannot read, and notes them as troubles.
func (s *Survey) read(rules *scope.Scope, items []item) []entry.Reading {
	type result struct {
		item
		reading entry.Reading
		err     error
	}
	results := make([]result, len(items))
	for i := range items {
		results[i].item = items[i]
	}
	_ = parallel.Runs(results, func(run []result) error {
		cursor := Cursor(s.scanner.Machine.Root, rules)
		defer cursor.Close()
		for i := range run {
			r := &run[i]
			r.reading, _, r.err = cursor.Read(r.path, s.scanner.ContentLimit(rules, r.path))
			if r.reading.Kind == entry.Dir {
				r.reading.Stamp = entry.Stamp{} // see stampDirectories
			}
			// A path can turn into a kind that the scope leaves out.
			if kind := r.reading.Kind; !r.named && !rules.Covers(r.path, kind == entry.Dir) {
				if kind != entry.Absent && !rules.Covers(r.path, kind != entry.Dir) {
					r.err = errVanished // or the rules have changed, which deletes nothing
				}
				r.reading = entry.Reading{Path: r.path}
			}
		}
		return nil
	})
	readings := make([]entry.Reading, 0, len(results))
	for i := range results {
		if r := &results[i]; r.err != nil {
			s.leaveOut(Trouble{r.path, r.err})
		} else {
			readings = append(readings, r.reading)
		}
	}
	return readings
}

// ContentLimit returns the size of the largest file that is stored at path.
func (s *Scanner) ContentLimit(rules *scope.Scope, path string) int64 {
	if root, _ := rules.RootOf(path); root.User {
		return s.Limits.UserContent
	}
	return s.Limits.Content
}

// prove gives each path without history its proof of absence, if there is one.
func (s *Survey) prove(v *store.View, deltas []store.Delta) (err error) {
	var p *prover
	for i := range deltas {
		d := &deltas[i]
		if d.Before.ID != 0 {
			continue
		}
		if p == nil {
			if p, err = newProver(v, s.currentMounts()); err != nil {
				return err
			}
		}
		d.Absence = p.absence(d.Path(), d.After().Kind == entry.Dir)
	}
	return nil
}
