package store

import (
	"slices"

	"smartconfig/shared/entry"
)

// Group lets one batch hold several change sets: the deltas that point to the
// same Group go into the same set, unless an OpenSet takes them in.
type Group struct {
	// Set is the change set to join, or zero to start one.
	Set entry.SetID
}

// setChooser gives each entry of one batch its set.
type setChooser struct {
	batch   Group // of the deltas that have none
	started map[*Group]entry.SetID

	ended, open OpenSets
	// numbered is set once an open set has got its first entry, and so its id.
	numbered bool
}

// chooseSets takes what the entries of a batch have in common.
func (w *Writer) chooseSets(common entry.Entry) (*setChooser, error) {
	sets, err := w.OpenSets()
	if err != nil {
		return nil, err
	}
	c := &setChooser{batch: Group{Set: common.Set}, started: map[*Group]entry.SetID{}}
	restoring := common.Origin == entry.PreRestore || common.Origin == entry.Restore
	for _, s := range sets {
		if !restoring && s.Open(common.Time) {
			c.open = append(c.open, s)
		} else {
			c.ended = append(c.ended, s)
		}
	}
	return c, nil
}

// place gives the entry of a delta its author, its set, and any reason that
// the set has. The entry is about to get the id next.
func (c *setChooser) place(e *entry.Entry, d *Delta, next entry.ID) {
	e.By = d.By
	index := c.open.Choose(d.Actors, d.By.Packaged())
	if index < 0 {
		e.Set = c.setOf(d.Group, next)
		return
	}
	s := &c.open[index]
	if s.Set == 0 {
		s.Set = entry.SetID(next)
		c.numbered = true
	}
	e.Set = s.Set
	if e.Message != "" {
		return
	}
	e.Message = string(s.Message)
	// A run's caller answers for what its command did, even if that was too quick to be seen.
	byOthers := slices.ContainsFunc(d.Actors, func(a Actor) bool { return !a.Started(*s) && !a.Untraced })
	if s.IsRun() && e.By.User == "" && !byOthers {
		e.By.User = string(s.Owner.User)
	}
}

// setOf returns the set of an entry that no open set takes in. It is never
// that of an OpenSet, even if the group's earlier entries went there.
func (c *setChooser) setOf(group *Group, next entry.ID) entry.SetID {
	if group == nil {
		group = &c.batch
	}
	same := func(s OpenSet) bool { return s.Set == group.Set }
	reserved := slices.ContainsFunc(c.open, same) || slices.ContainsFunc(c.ended, same)
	if group.Set != 0 && !reserved {
		return group.Set
	}
	if c.started[group] == 0 {
		c.started[group] = entry.SetID(next)
	}
	return c.started[group]
}

// updates returns what must be committed with the entries that were placed.
func (c *setChooser) updates() []FactUpdate {
	if !c.numbered {
		return nil
	}
	return slices.Concat(c.ended, c.open).Put()
}
