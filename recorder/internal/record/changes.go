package record

import (
	"maps"
	"slices"
	"time"

	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
)

// changeSet is the set that the next change may join.
type changeSet struct {
	id   entry.SetID
	last time.Time // of its latest event
}

// recordDue records the paths that have settled.
func (r *recorder) recordDue() error {
	r.requeue(r.ledger.Release(time.Now()), entry.RateLimited)
	r.watcher.Drain()
	return r.recordItems(r.queue.Take(time.Now()))
}

// requeue has paths read again, for entries that carry a note.
func (r *recorder) requeue(paths []string, note entry.Note) {
	now := time.Now()
	for _, path := range paths {
		r.queue.PutBack(settle.Item{Subject: r.watcher.Subject(path), Note: note, First: now, Last: now})
	}
}

// recordItems records items, or else puts them back.
func (r *recorder) recordItems(items []settle.Item) (err error) {
	if len(items) == 0 {
		return nil
	}
	defer func() {
		if err != nil {
			for _, item := range items {
				r.queue.PutBack(item)
			}
		}
	}()
	// What comes late is no part of what someone is doing now, so each note has its own set.
	byNote := map[entry.Note][]settle.Item{}
	for _, item := range items {
		if item.Gate {
			r.rules.stale = true
		}
		if item.Gate && item.Restless {
			r.queue.Touch(item.Subject, settle.Written, time.Now()) // it is recorded, but not yet believed
		}
		// A held path is read when its turn comes.
		if r.stopping || item.Tree || !r.ledger.Holds(item.Path) {
			byNote[item.Note] = append(byNote[item.Note], item)
		}
	}
	if err := r.loadRules(); err != nil {
		return err
	}
	for _, note := range slices.Sorted(maps.Keys(byNote)) {
		set := &r.set
		if note != "" {
			set = &changeSet{}
		}
		if err := r.recordInSet(byNote[note], set); err != nil {
			return err
		}
	}
	return nil
}

// recordInSet adds to set, or replaces it if the items do not follow closely on it.
func (r *recorder) recordInSet(items []settle.Item, set *changeSet) error {
	p := r.newPass(items[0].Note)
	recording := p.recording()
	first, last := items[0].First, set.last
	for _, item := range items {
		p.items[item.Path] = item
		recording.Targets = append(recording.Targets, scan.Target{Path: item.Path, Tree: item.Tree})
		if first = earliest(first, item.First); item.Last.After(last) {
			last = item.Last
		}
	}
	r.noticeOtherWriters()
	if first.Sub(set.last) < r.Config.SetGap {
		recording.Set = set.id
	}
	result, err := r.scanner.Record(r.writer, recording)
	if result.Entries > 0 {
		*set = changeSet{result.Set, last}
	}
	if err == nil {
		r.noteTroubles(recording.Targets, result.Survey)
	}
	return err
}

// noticeOtherWriters ends the open set if someone else has written since the recorder did.
func (r *recorder) noticeOtherWriters() {
	if last := r.writer.Last(); last != r.lastSeen {
		r.set, r.lastSeen = changeSet{}, last
	}
}
