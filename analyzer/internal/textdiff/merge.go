package textdiff

import (
	"bytes"
	"unicode"
)

// Merge returns base with the changes of both left and right. It fails if any is
// binary, or on a conflict: the two change one line differently, add different lines
// at one place, one adds lines among those that the other changes, or they add or
// move one line to different places.
//
// Unlike git, it does not count changes to neighbouring lines as a conflict. In a
// table such as fstab, each new line is a neighbour of the one before it.
func Merge(base, left, right []byte) (merged []byte, ok bool) {
	if Binary(base) || Binary(left) || Binary(right) {
		return nil, false
	}
	lefts, rights := splices(base, left), splices(base, right)
	done := 0 // how much of base has been dealt with
	add := func(text []byte) bool {
		// Text after a line that has no end would become part of that line.
		openLine := len(merged) > 0 && merged[len(merged)-1] != '\n'
		merged = append(merged, text...)
		return !openLine || len(text) == 0
	}
	for len(lefts)+len(rights) > 0 {
		rightIsNext := len(lefts) == 0
		if len(lefts) > 0 && len(rights) > 0 {
			rightIsNext = rights[0].precedes(lefts[0])
		}
		if rightIsNext {
			lefts, rights = rights, lefts
		}
		next := lefts[0]
		lefts = lefts[1:]
		if len(rights) > 0 && !next.precedes(rights[0]) {
			if !next.equal(rights[0]) {
				return nil, false
			}
			rights = rights[1:]
		}
		if !add(base[done:next.start]) || !add(next.text) {
			return nil, false
		}
		done = next.end
	}
	if !add(base[done:]) {
		return nil, false
	}
	if hasSurplus(merged, base, left, right) {
		return nil, false
	}
	return merged, true
}

// hasSurplus reports whether merged has a line more often than the two sides meant it to:
// both put it in, at different places, or one took it out and the other only moved it.
func hasSurplus(merged, base, left, right []byte) bool {
	inBase, inLeft, inRight := tallyLines(base), tallyLines(left), tallyLines(right)
	for line, count := range tallyLines(merged) {
		byLeft, byRight := inLeft[line]-inBase[line], inRight[line]-inBase[line]
		meant := inBase[line] + max(byLeft, byRight, 0) + min(byLeft, byRight, 0)
		if count > meant {
			return true
		}
	}
	return false
}

// tallyLines disregards indentation, and the lines that recur in any file: comments, and those without a word.
func tallyLines(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if bytes.ContainsFunc(line, unicode.IsLetter) && line[0] != '#' {
			counts[string(line)]++
		}
	}
	return counts
}

// A splice puts text in place of the whole lines between two offsets of a base.
type splice struct {
	start, end int
	text       []byte
}

// precedes reports whether s lies wholly before other. Two insertions at one place have no order.
func (s splice) precedes(other splice) bool { return s.end <= other.start && s.start < other.end }

func (s splice) equal(other splice) bool {
	return s.start == other.start && s.end == other.end && bytes.Equal(s.text, other.text)
}

// splices returns, in order, the runs of changed lines that turn base into changed.
func splices(base, changed []byte) (all []splice) {
	hunks := Compare(base, changed)
	if len(hunks) == 0 {
		return nil
	}
	removed, added := hunks[0].source.old.changed, hunks[0].source.new.changed
	var inBase, inChanged int
	for len(removed)+len(added) > 0 {
		start, textStart := inBase, inChanged
		for ; len(removed) > 0 && removed[0]; removed = removed[1:] {
			inBase = lineEnd(base, inBase)
		}
		for ; len(added) > 0 && added[0]; added = added[1:] {
			inChanged = lineEnd(changed, inChanged)
		}
		if inBase > start || inChanged > textStart {
			all = append(all, splice{start, inBase, changed[textStart:inChanged]})
			continue
		}
		inBase, inChanged = lineEnd(base, inBase), lineEnd(changed, inChanged)
		removed, added = removed[1:], added[1:]
	}
	return all
}
