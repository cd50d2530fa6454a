package scan

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Covered is what history accounts for: a path under the rules, and in none of
// the unseen trees, has an entry if it existed.
type Covered struct {
	Default string // the id of the default scope that Rules added to
	Rules   store.Rules
	Unseen  []string
}

// CoveredAt returns what the last complete scan by a point accounted for, if there was one.
func CoveredAt(v *store.View, point entry.ID) (covered Covered, ok bool, err error) {
	losses, err := v.Losses()
	if err != nil {
		return Covered{}, false, err
	}
	for c, err := range coverages.All(v, store.NewestFirst) {
		if err != nil {
			return Covered{}, false, err
		}
		if c.Through > point {
			continue
		}
		for _, loss := range losses {
			if loss.First <= point && c.predates(loss) {
				return Covered{}, false, nil
			}
		}
		return Covered{c.Default, c.Rules, c.Unseen}, true, nil
	}
	return Covered{}, false, nil
}
