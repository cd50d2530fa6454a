package store

import (
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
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
	p, err := w.Prepare(batch)
	if err != nil {
		return nil, err
	}
	return w.Commit(p)
}

// Pending is a batch that has only to be written.
type Pending struct {
	commit    *commit
	records   *objects.Batch // nil if there are only stamps to update
	restamped []Head
}

// Prepare is the first half of Append, and does most of its work. It writes nothing.
func (w *Writer) Prepare(batch Batch) (p *Pending, err error) {
	if err := w.usable(); err != nil {
		return nil, err
	}
	p = &Pending{}
	if p.commit, p.restamped, err = w.compose(batch); err != nil {
		return nil, err
	}
	frames, err := w.newFrames(batch.Deltas)
	if c := p.commit; err == nil && len(c.entries)+len(c.facts)+len(frames) > 0 {
		p.records, err = c.pack(w.packs, w.tip.end, frames)
	}
	return p, err
}

// CanCommit reports whether nothing has been committed since p was prepared.
func (w *Writer) CanCommit(p *Pending) bool { return p.commit.sequence == w.tip.sequence+1 }

// Commit is the second half of Append.
func (w *Writer) Commit(p *Pending) ([]entry.Entry, error) {
	switch err := w.usable(); {
	case err != nil:
		return nil, err
	case !w.CanCommit(p):
		return nil, errOutdated
	case p.records == nil:
		return nil, w.restamp(p.restamped)
	}
	c := p.commit
	// An entry's keys go to Pebble's log, and from there to a table.
	size := p.records.Len() + 768*len(c.entries) + 128*len(c.objects) + 256*len(p.restamped)
	if err := w.home.ensureRoom(int64(size), w.options.UseReserve); err != nil {
		return nil, err
	}
	if err := w.write(c, p.records, p.restamped); err != nil {
		return nil, w.breakOn(err)
	}
	w.home.announce(c.last)
	return c.entries, nil
}

var errOutdated = errors.New("append: history has moved since the comparison")

func (w *Writer) usable() error {
	if w.broken == nil && w.lease == nil {
		return errors.New("append: the writer is closed")
	}
	return w.broken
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
