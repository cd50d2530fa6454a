// Package textdiff compares two versions of a file line by line and writes the
// difference as unified hunks.
//
// Content is opaque bytes. A line ends after each '\n' and nothing else is
// interpreted, so patch turns the old version into exactly the new one whatever
// the encoding or line ends. The diff of an ordinary edit is a shortest one.
// Time and memory are bounded by the size of the input: where the shortest diff
// would be expensive to find, a longer one that is just as correct is returned.
package textdiff

import "bytes"

// Binary reports whether content is unfit to show as lines: it holds a NUL.
func Binary(content []byte) bool {
	return bytes.IndexByte(content, 0) >= 0
}

// Compare returns the hunks that turn before into after, with three lines of
// context, or none if the two are equal. The hunks refer to both slices, which
// must not change while they are in use.
func Compare(before, after []byte) []Hunk {
	if bytes.Equal(before, after) {
		return nil
	}
	c := &comparison{
		old: version{before, make([]bool, countLines(before))},
		new: version{after, make([]bool, countLines(after))},
	}

	head, tail := commonEnds(before, after)
	a, b, symbols := symbolize(before[head:len(before)-tail], after[head:len(after)-tail])
	first := countLines(before[:head])
	oldLines := sequence{a, c.old.changed[first:][:len(a)]}
	newLines := sequence{b, c.new.changed[first:][:len(b)]}

	align(region{oldLines, newLines}, symbols)
	slide(oldLines, newLines)
	slide(newLines, oldLines)
	return c.hunks()
}

// Count returns how many lines the hunks add and remove.
func Count(hunks []Hunk) (added, removed int) {
	for _, h := range hunks {
		added += countChanged(h.source.new.changed[h.New.Start:h.New.End()])
		removed += countChanged(h.source.old.changed[h.Old.Start:h.Old.End()])
	}
	return added, removed
}

// A comparison says which lines were removed and added. The lines that are
// left are the same in both versions, and in the same order.
type comparison struct{ old, new version }

type version struct {
	content []byte
	changed []bool // by line
}

func countChanged(changed []bool) int {
	n := 0
	for _, c := range changed {
		if c {
			n++
		}
	}
	return n
}
