package replica

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// factValues holds facts' JSON by name. An empty value drops its fact.
type factValues map[string][]byte

func digest(value []byte) uint64 {
	sum := sha256.Sum256(value)
	return binary.BigEndian.Uint64(sum[:])
}

// changedFacts returns what a chain that has some facts needs in order to have the view's.
func changedFacts(v *store.View, known map[string]uint64) (factValues, error) {
	all, err := v.AllFacts()
	if err != nil {
		return nil, err
	}
	changed := factValues{}
	for name := range known {
		changed[name] = nil
	}
	for _, fact := range all {
		sum, pushed := known[fact.Name()]
		unchanged := pushed && sum == digest(fact.Value())
		if unchanged || store.FactReach(fact.Name()) != store.Replicated {
			delete(changed, fact.Name())
		} else {
			changed[fact.Name()] = fact.Value()
		}
	}
	return changed, nil
}

// noteIn brings a cursor's digests up to date.
func (f factValues) noteIn(c *Cursor) {
	if c.Facts == nil {
		c.Facts = map[string]uint64{}
	}
	for name, value := range f {
		if len(value) == 0 {
			delete(c.Facts, name)
		} else {
			c.Facts[name] = digest(value)
		}
	}
}

// maxFactBytes bounds the facts that a pull holds in memory. It has room for 100,000 boots.
const maxFactBytes = 32 << 20

// factSet gathers the facts of a pulled store.
type factSet struct {
	values factValues
	size   int
}

// set ignores a fact that is not replicated, or that speaks of a point after last.
func (f *factSet) set(name string, value []byte, last entry.ID) error {
	const overhead = 64
	if store.FactReach(name) != store.Replicated {
		return nil
	}
	if len(value) > 0 {
		ties, err := store.TiesOf(name, value)
		if err != nil {
			return err
		}
		if ties.Point > last {
			return nil
		}
	}
	if old, had := f.values[name]; had {
		f.size -= overhead + len(name) + len(old)
		delete(f.values, name)
	}
	if len(value) > 0 {
		f.values[name] = value
		f.size += overhead + len(name) + len(value)
	}
	if f.size > maxFactBytes {
		return fmt.Errorf("its facts exceed the limit of %d MiB", maxFactBytes>>20)
	}
	return nil
}

func (f *factSet) updates() (updates []store.FactUpdate, err error) {
	for _, name := range slices.Sorted(maps.Keys(f.values)) {
		ties, err := store.TiesOf(name, f.values[name])
		if err != nil {
			return nil, err
		}
		if ties.Needs != "" && f.values[ties.Needs] == nil {
			continue // what it needs came after the last entry that was pulled
		}
		update, err := store.RawFact(name, f.values[name])
		if err != nil {
			return nil, err
		}
		updates = append(updates, update)
	}
	return updates, nil
}
