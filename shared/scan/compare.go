package scan

import (
	"slices"

	"smartconfig/shared/entry"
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
	deltas, err := v.Compare(s.take(rules))
	if err != nil {
		return nil, err
	}
	// A filesystem may have been unmounted since the survey.
	if slices.ContainsFunc(deltas, func(d store.Delta) bool { return d.Changed() }) {
		points := slices.Concat(s.mounts.relevant, s.mounts.seen)
		slices.Sort(points)
		s.checkMounts(rules, slices.Compact(points))
	}
	deltas = slices.DeleteFunc(deltas, func(d store.Delta) bool {
		vanished := d.Before.ID == 0 && d.After().Kind == entry.Absent
		if vanished {
			s.unseen = append(s.unseen, d.Path())
		}
		return vanished || s.outOfReach(d.Path())
	})
	return deltas, s.prove(v, deltas)
}

// Each reads all that is left of the survey, and hands over the deltas one by one.
func (s *Survey) Each(v *store.View, each func(*store.Delta) error) error {
	for s.Len() > 0 {
		deltas, err := s.Next(v)
		if err != nil {
			return err
		}
		if s.Expect != nil {
			if err := s.Expect(deltas); err != nil {
				return err
			}
		}
		for i := range deltas {
			if err := each(&deltas[i]); err != nil {
				return err
			}
		}
	}
	return nil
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
			p, err = newProver(v, s.currentMounts())
			if err != nil {
				return err
			}
		}
		d.Absence = p.absence(d.Path(), d.After().Kind == entry.Dir)
	}
	return nil
}
