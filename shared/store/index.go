package store

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
)

// keySink is a batch, or the tally against which an index is verified.
type keySink interface {
	Set(key, value []byte, _ *pebble.WriteOptions) error
	Delete(key []byte, _ *pebble.WriteOptions) error
	Merge(key, value []byte, _ *pebble.WriteOptions) error
}

// indexSize is about how many bytes index adds to a batch.
func (c *commit) indexSize() int {
	size := 1024 + 64*len(c.objects)
	for i := range c.entries {
		size += len(c.lines[i]) + 2*len(c.entries[i].Path) + 80
	}
	for _, fact := range c.facts {
		size += len(fact.value)
	}
	return size
}

// index adds to a batch every key that the commit implies. Nothing else
// decides what the index holds, so a replay cannot differ from the original.
func (c *commit) index(batch keySink) (err error) {
	// After the first failure these do nothing, and that failure is returned at the end.
	unset := func(key []byte) {
		if err == nil {
			err = batch.Delete(key, nil)
		}
	}
	set := func(key, value []byte) {
		if err == nil {
			err = batch.Set(key, value, nil)
		}
	}
	// Table by table, the keys are nearly sorted already.
	for i := range c.entries {
		set(idKey(entryTable, c.entries[i].ID), c.lines[i])
	}
	for i := range c.entries {
		if e := &c.entries[i]; e.Gap == "" {
			head := Head{ID: e.ID, Kind: e.Kind}
			if c.stamps != nil {
				head.Stamp = c.stamps[i]
			}
			set(nameKey(headTable, e.Path), head.encode())
		}
	}
	for _, object := range c.objects {
		set(hashKey(objectTable, object.Hash), encodeLocation(object.Location))
	}
	for i := range c.entries {
		e := &c.entries[i]
		set(versionKey(e.Path, e.ID), []byte(e.Gap))
		endsRunOfSet := i+1 == len(c.entries) || c.entries[i+1].Set != e.Set
		if e.Gap == "" && endsRunOfSet {
			set(idKey(setTable, entry.ID(e.Set)), encodeNumbers(uint64(e.ID)))
		}
		if MarksSecret(e.State) {
			set(hashKey(secretTable, e.Hash), nil)
		}
	}
	for _, fact := range c.facts {
		if len(fact.value) > 0 {
			set(nameKey(factTable, fact.name), fact.value)
		} else {
			unset(nameKey(factTable, fact.name))
		}
	}
	set([]byte{tipTable}, c.tip().encode())
	return errors.Join(err, batch.Merge([]byte{countTable}, encodeNumbers(1), nil))
}
