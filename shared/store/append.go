package store

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
	"smartconfig/shared/parallel"
	"smartconfig/shared/proc"
	"smartconfig/shared/scope"
)

// Batch is what one commit adds.
type Batch struct {
	// Deltas come from the writer's own Compare, since its last commit.
	Deltas []Delta
	// Always writes an entry for a delta even if nothing changed.
	Always  bool
	Origin  entry.Origin
	Message string
	// Set is the change set to join, or zero to start one. An open Bracket overrides it.
	Set entry.SetID
	// Time labels the entries; zero means now.
	Time time.Time
	// Facts, if set, gives the updates that go with the entries just numbered.
	Facts func(written []entry.Entry) []FactUpdate
}

// With returns a Batch.Facts for updates that do not depend on the entries.
func With(updates ...FactUpdate) func([]entry.Entry) []FactUpdate {
	return func([]entry.Entry) []FactUpdate { return updates }
}

// Append durably records a batch and returns its entries. For a delta without
// a change it refreshes the cached stamp, and stores the content again if the
// store's copy is damaged. If there is nothing to do, nothing is written.
//
// After an error other than ErrNoSpace the writer can only be closed. The batch
// is then in history whole or not at all.
func (w *Writer) Append(batch Batch) ([]entry.Entry, error) {
	if w.broken != nil {
		return nil, w.broken
	} else if w.lease == nil {
		return nil, errors.New("append: the writer is closed")
	}
	c, restamped, err := w.compose(batch)
	if err != nil {
		return nil, err
	}
	frames, err := w.newFrames(batch.Deltas)
	if err != nil {
		return nil, err
	}
	if len(c.entries)+len(c.facts)+len(frames) > 0 {
		if err := w.commit(c, frames, restamped); err != nil {
			return nil, err
		}
		return c.entries, nil
	}
	return nil, w.restamp(restamped)
}

func (w *Writer) commit(c *commit, frames []objects.Frame, restamped []Head) error {
	records, err := c.pack(w.packs, w.tip.end, frames)
	if err != nil {
		return err
	}
	// An entry's keys go to Pebble's log, and from there to a table.
	size := records.Len() + 768*len(c.entries) + 128*len(frames) + 256*len(restamped)
	if err := w.home.ensureRoom(int64(size), w.options.UseReserve); err != nil {
		return err
	}
	if err := w.write(c, records, restamped); err != nil {
		return w.breakOn(err)
	}
	w.home.announce(c.last)
	return nil
}

// breakOn keeps a writer from being used after a write that failed.
func (w *Writer) breakOn(err error) error {
	w.broken = w.home.failed("write", err)
	return w.broken
}

// write makes the commit durable, first in a pack and then in the index.
// Without records there are only stamps to update.
func (w *Writer) write(c *commit, records *objects.Batch, restamped []Head) error {
	if err := w.openForWriting(); err != nil {
		return err
	}
	size := 128 * len(restamped)
	if records != nil {
		size += c.indexSize()
		if err := w.packs.Append(records); err != nil {
			return err
		}
		w.tip = c.tip()
	}
	if records == nil && len(restamped) == 0 {
		return nil
	}
	return w.updateIndex(size, func(batch *pebble.Batch) error {
		for _, head := range restamped {
			if err := batch.Set(nameKey(headTable, head.Path), head.encode(), nil); err != nil {
				return err
			}
		}
		if records == nil {
			return nil
		}
		return c.index(batch)
	})
}

func bootID() string {
	id, _ := proc.BootID() // unknown without /proc
	return id
}

// compose turns a batch into a commit, and lists the heads whose stamp alone is new.
func (w *Writer) compose(batch Batch) (c *commit, restamped []Head, err error) {
	rules, compiled, err := w.Rules()
	if err != nil {
		return nil, nil, err
	}
	c = w.tip.next()
	common := entry.Entry{Time: batch.Time, Origin: batch.Origin, Message: batch.Message, Set: batch.Set, Boot: bootID()}
	if common.Time.IsZero() {
		common.Time = time.Now()
	}
	common.Time = common.Time.UTC()
	sets, opening, err := w.chooseSets(&common)
	if err != nil {
		return nil, nil, err
	}
	for i := range batch.Deltas {
		switch d := &batch.Deltas[i]; {
		case d.basis != w.tip.last+1:
			return nil, nil, errors.New("append: history has moved since the comparison")
		case batch.Always || d.Changed():
			if c.entries == nil { // growing by steps would copy a large batch five times over
				c.entries = make([]entry.Entry, 0, len(batch.Deltas)-i)
			}
			e := common
			e.Set = sets.of(d.Group, c.last+1)
			c.addDelta(d, e, compiled)
		case d.head.ID != 0 && d.reading.Stamp != d.head.Stamp && d.reading.Stamp != (entry.Stamp{}):
			head := d.head
			head.Stamp = d.reading.Stamp
			restamped = append(restamped, head)
		}
	}
	if batch.Facts != nil {
		c.facts = batch.Facts(c.entries)
	}
	if len(c.entries) > 0 {
		stepped, err := w.clockStep(common.Time)
		if err != nil {
			return nil, nil, err
		}
		c.facts = slices.Concat(opening, stepped, c.facts)
	}
	stored, _, err := lastRules.Get(&w.View)
	if !stored.Equal(rules) {
		c.facts = append(c.facts, lastRules.Put(rules))
	}
	return c, restamped, err
}

func (c *commit) addDelta(d *Delta, e entry.Entry, rules *scope.Scope) {
	e.Path, e.Tier, e.Note, e.By = d.Path(), uint8(rules.Tier(d.Path())), d.Note, d.By
	e.What = entry.Describe(d.Before.State, d.After())
	if d.Before.ID == 0 {
		e.What = entry.FirstSeen
		if d.Absence != nil && d.After().Kind != entry.Absent {
			absent := e
			absent.What, absent.AbsentSince = entry.DidNotExist, d.Absence.Since
			c.add(absent, entry.Stamp{})
			e.What = entry.Created
		} else if d.Absence != nil { // saved by a restore that is about to create it
			e.What, e.AbsentSince = entry.DidNotExist, d.Absence.Since
		}
	}
	e.State, e.From, e.Undo = d.After(), d.From, d.Undo
	c.add(e, d.reading.Stamp)
}

func (c *commit) add(e entry.Entry, stamp entry.Stamp) {
	c.last++
	e.ID = c.last
	c.entries, c.stamps = append(c.entries, e), append(c.stamps, stamp)
}

// newFrames compresses the content of which the store has no sound copy.
func (w *Writer) newFrames(deltas []Delta) ([]objects.Frame, error) {
	type candidate struct {
		reading *entry.Reading
		stored  Object
		frame   objects.Frame
		needed  bool
	}
	var (
		candidates []candidate
		hashes     []entry.Hash
		seen       = make(map[entry.Hash]bool, len(deltas))
	)
	for i := range deltas {
		if r := &deltas[i].reading; r.Kind == entry.File && !seen[r.Hash] {
			seen[r.Hash] = true
			candidates, hashes = append(candidates, candidate{reading: r}), append(hashes, r.Hash)
		}
	}
	stored, err := w.Objects(hashes)
	if err != nil {
		return nil, err
	}
	for i := range candidates {
		candidates[i].stored = stored[i]
	}
	err = parallel.Each(candidates, func(c *candidate) error {
		known := c.stored.Kept()
		if int64(len(c.reading.Content)) != c.reading.Size {
			if !known {
				return fmt.Errorf("append %s: its content is neither given nor stored", c.reading.Path)
			}
			return nil
		}
		if known {
			if _, err := c.stored.Read(); err == nil {
				return nil
			}
		}
		c.frame, c.needed = objects.Compress(objects.Object, c.reading.Hash, c.reading.Content), true
		return nil
	})
	var frames []objects.Frame
	for _, c := range candidates {
		if c.needed {
			frames = append(frames, c.frame)
		}
	}
	return frames, err
}
