package scan

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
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
	most := min(len(s.items), limits.BatchPaths)
	n := 0
	var size int64
	for n < most {
		// A batch takes at least two paths, or a run of large files would keep only one core busy.
		if n >= 2 && size >= limits.BatchBytes {
			break
		}
		size += min(s.items[n].stamp.Size, limits.Content)
		n++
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
			s.readOne(cursor, rules, &run[i])
		}
		return nil
	})
}

func (s *Scanner) readOne(cursor *sysroot.Cursor, rules *scope.Scope, r *result) {
	r.reading, _, r.err = cursor.Read(r.path, s.ContentLimit(rules, r.path))
	isDir := r.reading.Kind == entry.Dir
	if isDir {
		r.reading.Stamp = entry.Stamp{} // only stampDirectories may cache a directory's stamp
	}
	if r.named || rules.Covers(r.path, isDir) {
		return
	}
	// A path that has turned into a kind which the scope leaves out reads as deleted.
	// If no kind is covered there, the rules have changed, and that deletes nothing.
	if r.reading.Kind != entry.Absent && !rules.Covers(r.path, !isDir) {
		r.err = errVanished
	}
	r.reading = entry.Reading{Path: r.path}
}
