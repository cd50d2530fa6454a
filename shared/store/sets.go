package store

import "smartconfig/shared/entry"

// Group lets one batch hold several change sets: the deltas that point to the
// same Group go into the same set. An open Bracket overrides it.
type Group struct {
	// Set is the change set to join, or zero to start one.
	Set entry.SetID
}

// setChooser gives each entry of one batch its set.
type setChooser struct {
	batch     Group // of the deltas that have none
	bracketed bool  // every delta goes with the batch
	closed    entry.SetID
	started   map[*Group]entry.SetID
}

// chooseSets settles the message of the next entries, and how they get their sets. If
// they are the first in a bracket, it returns the update that must be committed with them.
func (w *Writer) chooseSets(e *entry.Entry) (*setChooser, []FactUpdate, error) {
	bracket, _, err := LastBracket.Get(&w.View)
	if err != nil {
		return nil, nil, err
	}
	if e.Origin == entry.PreRestore || e.Origin == entry.Restore || !bracket.Open(e.Time) {
		return &setChooser{batch: Group{e.Set}, closed: bracket.Set, started: map[*Group]entry.SetID{}}, nil, nil
	}
	if e.Message == "" {
		e.Message = string(bracket.Message)
	}
	var opening []FactUpdate
	if bracket.Set == 0 {
		bracket.Set = entry.SetID(w.tip.last + 1)
		opening = append(opening, LastBracket.Put(bracket))
	}
	return &setChooser{batch: Group{bracket.Set}, bracketed: true}, opening, nil
}

// of returns the set of a group's entry that is about to get the id next. No
// entry joins a bracket's set from outside the bracket.
func (c *setChooser) of(group *Group, next entry.ID) entry.SetID {
	if group == nil || c.bracketed {
		group = &c.batch
	}
	if group.Set != 0 && group.Set != c.closed {
		return group.Set
	}
	if c.started[group] == 0 {
		c.started[group] = entry.SetID(next)
	}
	return c.started[group]
}
