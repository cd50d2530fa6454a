package scan

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
)

// batch is the first few of a survey's items, being read.
type batch struct {
	reading parallel.Group
	results []result // complete once reading is idle
}

type result struct {
	item
	reading entry.Reading
	err     error
}

// take returns the readings of the next batch. It leaves out the items that
// cannot be read, and notes them as troubles.
func (s *Survey) take(rules *scope.Scope) []entry.Reading {
	b := s.ahead
	if b == nil {
		b = s.newBatch()
		s.scanner.read(rules, b.results)
	}
	b.reading.Wait()
	s.items, s.ahead = s.items[len(b.results):], nil
	if s.readsAhead && len(s.items) > 0 {
		next := s.newBatch()
		next.reading.Go(func() { s.scanner.read(rules, next.results) })
		s.ahead = next
	}
	readings := make([]entry.Reading, 0, len(b.results))
	for i := range b.results {
		if r := &b.results[i]; r.err != nil {
			s.leaveOut(Trouble{r.path, r.err})
		} else {
			readings = append(readings, r.reading)
		}
	}
	return readings
}

// forgetAhead has whatever was read ahead read again in its turn.
func (s *Survey) forgetAhead() {
	if b := s.ahead; b != nil {
		s.ahead = nil
		b.reading.Wait()
	}
}

func (s *Survey) newBatch() *batch {
	limits := s.scanner.Limits
	n, size := 0, int64(0)
	// Two at least, or a run of large files would keep only one core busy.
	for ; n < min(len(s.items), limits.BatchPaths) && (size < limits.BatchBytes || n < 2); n++ {
		size += min(s.items[n].stamp.Size, limits.Content)
	}
	b := &batch{results: make([]result, n)}
	for i := range b.results {
		b.results[i].item = s.items[i]
	}
	return b
}

func (s *Scanner) read(rules *scope.Scope, results []result) {
	_ = parallel.Runs(results, func(run []result) error {
		cursor := Cursor(s.Machine.Root, rules)
		defer cursor.Close()
		for i := range run {
			r := &run[i]
			r.reading, _, r.err = cursor.Read(r.path, s.ContentLimit(rules, r.path))
			if r.reading.Kind == entry.Dir {
				r.reading.Stamp = entry.Stamp{} // see stampDirectories
			}
			// A path can turn into a kind that the scope leaves out.
			if kind := r.reading.Kind; !r.named && !rules.Covers(r.path, kind == entry.Dir) {
				if kind != entry.Absent && !rules.Covers(r.path, kind != entry.Dir) {
					r.err = errVanished // or the rules have changed, which deletes nothing
				}
				r.reading = entry.Reading{Path: r.path}
			}
		}
		return nil
	})
}
