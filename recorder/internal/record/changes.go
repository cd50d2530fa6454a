package record

import (
	"maps"
	"slices"
	"time"

	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
)

// recordDue records the paths that have settled.
func (r *recorder) recordDue() error {
	if err := r.catchUp(); err != nil {
		return err
	}
	r.requeue(r.ledger.Release(time.Now()), entry.RateLimited)
	r.watcher.Drain()
	items := r.queue.Take(time.Now())
	defer r.forgetAuthors(items)
	return r.recordItems(items)
}

// requeue has paths read again, for entries that carry a note.
func (r *recorder) requeue(paths []string, note entry.Note) {
	now := time.Now()
	for _, path := range paths {
		subject := r.watcher.Subject(path)
		subject.Tree = subject.User // a user's directory may stand for the files in it
		r.queue.PutBack(settle.Item{Subject: subject, Note: note, First: now, Last: now})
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
	for _, item := range items {
		if item.Gate {
			r.rules.stale = true
		}
		if item.Gate && item.Restless {
			// The file may be half written. It is recorded, but staying in the queue keeps its rules from being loaded.
			r.queue.Touch(item.Subject, settle.Written, time.Now())
		}
	}
	if err := r.loadRules(); err != nil {
		return err
	}
	byNote := map[entry.Note][]settle.Item{}
	for _, item := range items {
		// A held path is read when its turn comes.
		if r.flushing || item.Tree || !r.held(item.Path) {
			byNote[item.Note] = append(byNote[item.Note], item)
		}
	}
	for _, note := range slices.Sorted(maps.Keys(byNote)) {
		if err := r.recordNoted(byNote[note]); err != nil {
			return err
		}
	}
	return nil
}

// recordNoted records items that have the same note.
func (r *recorder) recordNoted(items []settle.Item) error {
	p := r.newPass(items[0].Note)
	recording := p.recording()
	for _, item := range items {
		p.items[item.Path] = item
		recording.Targets = append(recording.Targets, scan.Target{Path: item.Path, Tree: item.Tree})
	}
	r.noticeOtherWriters()
	result, err := r.scanner.Record(r.writer, recording)
	if err != nil {
		return err
	}
	r.noteTroubles(recording.Targets, result.Survey)
	return nil
}
