package upkeep

import (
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
		var e entry.Entry
		if err == nil {
			e, err = p.view.Entry(head.ID)
		}
		if err != nil {
			return err
		}
		if e.Kind != entry.Dir && (p.fates[e.Hash] != unrelated || entry.Within(e.Path, p.path)) {
			present[e.Path], targets = e.State, append(targets, scan.Target{Path: e.Path, Named: true})
		}
	}
	if err := readDisk(m, p.view, targets, present); err != nil {
		return err
	}
	recent := map[entry.Hash]bool{} // spared already, by the point
	for _, state := range present {
		recent[state.Hash] = p.fates[state.Hash] == spared
	}
	copies, own := map[string]entry.Hash{}, map[entry.Hash]bool{}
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
		p.sentence(state.Hash, f)
	}
	for path, hash := range copies {
		if !own[hash] { // a copy of a version that stays anyway is in nobody's way
			p.Holders = append(p.Holders, path)
		}
	}
	slices.Sort(p.Holders)
	return nil
}

// readDisk updates the states of the targets that it can read.
func readDisk(m *machine.Machine, v *store.View, targets []scan.Target, states map[string]entry.State) error {
	if len(targets) == 0 {
		return nil // to a scan, that means everything
	}
	survey, err := scan.New(m).Survey(v, scan.Request{Targets: targets})
	for err == nil && survey.Len() > 0 {
		var deltas []store.Delta
		deltas, err = survey.Next(v)
		for _, d := range deltas {
			if _, asked := states[d.Path()]; asked && d.After().Withheld != entry.Unreadable {
				states[d.Path()] = d.After()
			}
		}
	}
	return err
}

func (p *Purge) presentFate(path string, state entry.State) (fate, error) {
	secret, err := p.view.Secret(path, state)
	if err != nil || secret {
		return fingerprinted, err
	}
	_, rules, err := p.view.Rules()
	if err != nil {
		return unrelated, err
	}
	if _, inRoot := rules.RootOf(path); inRoot && !rules.Covers(path, false) {
		return erased, nil
	}
	return spared, nil
}
