package replica

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// pushedFacts are the families of facts that describe history, each with the
// field that holds the point it speaks of, if it has one. Any other stays on the
// machine and is ignored in a piece: a journal or a bracket would act in a pulled
// store, and may hold fingerprints. A trial's fact is only an account of it.
var pushedFacts = map[string]string{
	"rules": "", "mounts": "", "thinned": "", "seed": "", "trial": "point",
	"epoch": "since", "scan": "through", "clock": "at", "tag": "point", "boot": "point", "cut": "after", "loss": "first",
}

func pointField(name string) (field string, pushed bool) {
	family, _, _ := strings.Cut(name, "/")
	field, pushed = pushedFacts[family]
	return field, pushed
}

// factValues holds facts' JSON by name. An empty value drops its fact.
type factValues map[string][]byte

func digest(value []byte) uint64 {
	sum := sha256.Sum256(value)
	return binary.BigEndian.Uint64(sum[:])
}

// changedFacts returns what a chain that has some facts needs in order to have the view's.
func changedFacts(v *store.View, known map[string]uint64) (factValues, error) {
	all, err := v.AllFacts()
	changed := factValues{}
	for name := range known {
		changed[name] = nil
	}
	for _, fact := range all {
		if sum, ok := known[fact.Name()]; ok && sum == digest(fact.Value()) {
			delete(changed, fact.Name())
		} else if _, pushed := pointField(fact.Name()); pushed {
			changed[fact.Name()] = fact.Value()
		}
	}
	return changed, err
}

// noteIn brings a cursor's digests up to date.
func (f factValues) noteIn(c *Cursor) {
	if c.Facts == nil {
		c.Facts = map[string]uint64{}
	}
	for name, value := range f {
		if c.Facts[name] = digest(value); len(value) == 0 {
			delete(c.Facts, name)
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

// set ignores a fact that speaks of a point after last.
func (f *factSet) set(name string, value []byte, last entry.ID) error {
	const overhead = 64
	field, pushed := pointField(name)
	if field != "" && len(value) > 0 {
		var fields map[string]json.RawMessage
		var point entry.ID
		if json.Unmarshal(value, &fields) != nil || json.Unmarshal(fields[field], &point) != nil {
			return fmt.Errorf("fact %.40q is malformed", name)
		}
		pushed = point <= last
	}
	if !pushed {
		return nil
	}
	if old, had := f.values[name]; had {
		f.size -= overhead + len(name) + len(old)
		delete(f.values, name)
	}
	if len(value) > 0 {
		f.values[name], f.size = value, f.size+overhead+len(name)+len(value)
	}
	if f.size > maxFactBytes {
		return fmt.Errorf("its facts exceed the limit of %d MiB", maxFactBytes>>20)
	}
	return nil
}

func (f *factSet) updates() (updates []store.FactUpdate, err error) {
	for _, name := range slices.Sorted(maps.Keys(f.values)) {
		var seed struct{ Trial string }
		if strings.HasPrefix(name, "seed/") && (json.Unmarshal(f.values[name], &seed) != nil || f.values["trial/"+seed.Trial] == nil) {
			continue // it was placed after the last entry that was pulled
		}
		update, err := store.RawFact(name, f.values[name])
		if err != nil {
			return nil, err
		}
		updates = append(updates, update)
	}
	return updates, nil
}
