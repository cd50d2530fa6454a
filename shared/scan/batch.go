package scan

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
)

// result is an item with what reading it gave.
type result struct {
	item
	reading entry.Reading
	err     error
}

// take returns the readings of the next batch. It leaves out the items that
// cannot be read, and notes them as troubles.
func (s *Survey) take(rules *scope.Scope) []entry.Reading {
	results := s.nextBatch()
	s.scanner.read(rules, results)
	readings := make([]entry.Reading, 0, len(results))
	for i := range results {
		if r := &results[i]; r.err != nil {
			s.leaveOut(Trouble{Path: r.path, Err: r.err})
		} else {
			readings = append(readings, r.reading)
		}
	}
	return readings
}

// nextBatch removes from the survey as many items as one batch may hold.
func (s *Survey) nextBatch() []result {
	limits := s.scanner.Limits
	n, size := 0, int64(0)
	// Two at least, or a run of large files would keep only one core busy.
	for ; n < min(len(s.items), limits.BatchPaths) && (size < limits.BatchBytes || n < 2); n++ {
		size += min(s.items[n].stamp.Size, limits.Content)
	}
	results := make([]result, n)
	for i := range results {
		results[i].item = s.items[i]
	}
	s.items = s.items[n:]
	return results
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
