package record

import (
	"fmt"
	"slices"
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/watch"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
)

// rescan reads everything within reach, and renews its watches. If it fails, it is still owed.
func (r *recorder) rescan(reach reach) (err error) {
	if reach == wholeScope {
		r.rules.stale = true
		if err := r.loadRules(); err != nil {
			return err
		}
	}
	causes := r.rescans.begin(reach)
	p := r.newPass(entry.FoundByRescan)
	result, err := p.scanAll(reach, slices.Contains(causes, atStart))
	if err != nil {
		r.rescans.request(reach, causes...)
		return err
	}
	r.rescans.end(reach, time.Now())
	r.findings.lost = slices.DeleteFunc(r.findings.lost, func(miss watch.Miss) bool { return miss.User || reach == wholeScope })
	if reach == wholeScope {
		r.scanned = time.Now()
		r.ledger.Tidy(r.scanned)
		r.sets.tidy(r.scanned.Add(-time.Hour))
		r.noteNoAuthors()
		r.noteSkippedRoots(result.SkippedRoots)
		r.recheckRules()
	}
	if len(causes) == 0 {
		clear(r.findings.said) // what still goes on deserves a reminder
	}
	r.forgetAuthors(nil)
	r.requestRescans()
	r.publish()
	p.summarise(reach, causes, result)
	return nil
}

func (p *pass) scanAll(reach reach, start bool) (result scan.Result, err error) {
	p.start = start
	if start {
		_, done, err := scan.Baseline(&p.writer.View)
		if err != nil {
			return result, err
		}
		p.note = entry.WhileNotWatching
		p.first = !done
	}
	recording := p.recording()
	recording.Between = p.between
	tops := []string{"/"}
	if reach == userRoots {
		tops = nil
		for _, root := range p.rules.scope.Roots() {
			if root.User {
				tops = append(tops, root.Path)
				recording.Targets = append(recording.Targets, scan.Target{Path: root.Path, Tree: true})
			}
		}
	}
	p.noticeOtherWriters()
	err = p.watcher.Renew(tops, func() (err error) {
		result, err = p.scanner.Record(p.writer, recording)
		return err
	})
	if err != nil {
		return result, err
	}
	p.noteTroubles(recording.Targets, result.Survey)
	return result, nil
}

// between records what has settled meanwhile, so that a long rescan neither
// delays an edit nor takes it for something that it found.
func (p *pass) between(int) error {
	p.checkSpace()
	if p.flushing {
		return nil
	}
	return p.recordDue()
}

func (p *pass) summarise(reach reach, causes []cause, result scan.Result) {
	counts := fmt.Sprintf("%s, %s, %s; %d first seen, %d changed",
		journal.Count(result.Files, "file", "files"), journal.Count(result.Links, "link", "links"),
		journal.Count(result.Dirs, "directory", "directories"), p.firstSeen, p.changes)
	if n := len(p.space.waiting); n > 0 {
		counts += fmt.Sprintf(", %d waiting for space", n)
	}
	var why []string
	for _, c := range causes {
		why = append(why, string(c))
	}
	switch {
	case p.start:
		p.Journal.Logf(journal.Notice, "baseline: %s", counts)
	case len(causes) == 0 || reach == userRoots:
		// These recur, so they go unmentioned unless they found something.
		if result.Entries > 0 {
			p.Journal.Logf(journal.Info, "rescan: %s", counts)
		}
	default:
		p.Journal.Logf(journal.Info, "rescan (%s): %s", journal.Some(why), counts)
	}
}
