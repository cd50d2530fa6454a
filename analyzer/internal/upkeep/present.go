package upkeep

import (
	"maps"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// sparePresent saves from a purge whatever some path still is. The disk has the
// last word on that: a password may have been changed with no recorder running.
func (p *Purge) sparePresent(m *machine.Machine) error {
	present := map[string]entry.State{}
	var targets []scan.Target
	for head, err := range p.view.Heads("/") {
		if err != nil {
			return err
		}
		e, err := p.view.Entry(head.ID)
		if err != nil {
			return err
		}
		concerned := p.fates[e.Hash] != unrelated || entry.Within(e.Path, p.path)
		if e.Kind != entry.Dir && concerned {
			present[e.Path] = e.State
			targets = append(targets, scan.Target{Path: e.Path, Named: true})
		}
	}
	if err := readDisk(m, p.view, targets, present); err != nil {
		return err
	}
	recent := map[entry.Hash]bool{} // spared already, by the point
	for _, state := range present {
		recent[state.Hash] = p.fates[state.Hash] == spared
	}
	copies := map[string]entry.Hash{}
	own := map[entry.Hash]bool{}
	for path, state := range present {
		f, err := p.presentFate(path, state)
		switch {
		case err != nil:
			return err
		case p.fates[state.Hash] == unrelated:
			continue
		case f == spared && entry.Within(path, p.path):
			own[state.Hash] = true
		case f == spared && !recent[state.Hash]:
			copies[path] = state.Hash
		}
		p.assign(state.Hash, f)
	}
	for path, hash := range copies {
		if !own[hash] { // a copy of a version that stays anyway is in nobody's way
			p.Holders = append(p.Holders, path)
		}
	}
	slices.Sort(p.Holders)
	return nil
}

// spareSharers saves from the purge of a user's path whatever a system path has had.
func (p *Purge) spareSharers() error {
	ofUsers := map[entry.Hash]bool{}
	for hash, ofSystem := range p.ofSystem {
		if !ofSystem && p.fates[hash] == erased {
			ofUsers[hash] = true
		}
	}
	if len(ofUsers) == 0 {
		return nil
	}
	sharers := map[string]bool{}
	for e, err := range p.view.Entries(store.Always, store.OldestFirst) {
		if err != nil {
			return err
		}
		if ofUsers[e.Hash] && p.rules.UserArea(e.Path) == "" {
			p.assign(e.Hash, spared)
			sharers[e.Path] = true
		}
	}
	p.Sharers = slices.Sorted(maps.Keys(sharers))
	return nil
}

// readDisk updates the states of the targets that it can read.
func readDisk(m *machine.Machine, v *store.View, targets []scan.Target, states map[string]entry.State) error {
	if len(targets) == 0 {
		return nil // to a scan, that means everything
	}
	survey, err := scan.New(m).Survey(v, scan.Request{Targets: targets})
	if err != nil {
		return err
	}
	for survey.Len() > 0 {
		deltas, err := survey.Next(v)
		if err != nil {
			return err
		}
		for _, d := range deltas {
			if _, asked := states[d.Path()]; asked && d.After().Withheld != entry.Unreadable {
				states[d.Path()] = d.After()
			}
		}
	}
	return nil
}

func (p *Purge) presentFate(path string, state entry.State) (fate, error) {
	secret, err := p.view.Secret(path, state)
	if err != nil || secret {
		return fingerprinted, err
	}
	if _, inRoot := p.rules.RootOf(path); inRoot && !p.rules.Covers(path, false) {
		return erased, nil
	}
	// A user cannot keep a system path's old secret in the store by holding a copy.
	usersCopy := p.rules.UserArea(path) != "" && !entry.Within(path, p.path)
	if usersCopy && p.ofSystem[state.Hash] {
		return fingerprinted, nil
	}
	return spared, nil
}
