package scan

import (
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// Lapses tells which paths had dropped out of the scope at one point. Nobody
// was looking at those, so their last entry says nothing of that point.
type Lapses struct {
	since   entry.ID     // when the rules in force at the point took over
	inForce *scope.Scope // nil if there were never any others
	earlier []*scope.Scope
}

// LapsesAt returns the lapses at a point.
func LapsesAt(v *store.View, point entry.ID) (*Lapses, error) {
	var changes []coverage
	for c, err := range coverages.All(v, store.OldestFirst) {
		if err != nil {
			return nil, err
		}
		if c.Through > point {
			break
		}
		if len(changes) == 0 || !c.sameRules(changes[len(changes)-1]) {
			changes = append(changes, c)
		}
	}
	lapses := &Lapses{}
	if len(changes) < 2 {
		return lapses, nil
	}
	for _, c := range changes {
		compiled, err := c.Rules.CompileUnder(c.Default)
		if err != nil {
			return nil, err
		}
		if lapses.inForce != nil {
			lapses.earlier = append(lapses.earlier, lapses.inForce)
		}
		lapses.since = c.Through
		lapses.inForce = compiled
	}
	return lapses, nil
}

// Outdate reports whether a path's last entry before the point dates from before it lapsed.
func (l *Lapses) Outdate(e entry.Entry) bool {
	if l.inForce == nil || e.ID == 0 || e.ID > l.since {
		return false
	}
	head := store.Head{Path: e.Path, Kind: e.Kind}
	covered := func(rules *scope.Scope) bool { return covers(rules, head) }
	return !covered(l.inForce) && slices.ContainsFunc(l.earlier, covered)
}
