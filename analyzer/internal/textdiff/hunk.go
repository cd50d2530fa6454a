package textdiff

import (
	"iter"
	"strconv"
)

// contextLines is how many unchanged lines are shown on each side of a change.
const contextLines = 3

// An Op says what became of a line. Its value is the line's marker in a diff.
type Op byte

// The three things that can become of a line.
const (
	Context Op = ' '
	Removed Op = '-'
	Added   Op = '+'
)

// A Line is one line of a hunk.
type Line struct {
	Op Op
	// Bytes is a slice of the compared content, with the newline if there is one.
	Bytes []byte
	// Old and New are the line's index in each version, from 0, or -1 in the
	// version that lacks it.
	Old, New int
}

// Text returns the line without its newline. A carriage return is kept.
func (l Line) Text() []byte {
	if n := len(l.Bytes); n > 0 && l.Bytes[n-1] == '\n' {
		return l.Bytes[:n-1]
	}
	return l.Bytes
}

// A Range is Len lines of one version, from index Start.
type Range struct{ Start, Len int }

// End returns the index of the line after the range.
func (r Range) End() int { return r.Start + r.Len }

// appendTo writes r as a header has it: counted from 1, with an empty range
// named after the line before it, and a length of 1 left out.
func (r Range) appendTo(dst []byte) []byte {
	dst = strconv.AppendInt(dst, int64(r.Start+min(r.Len, 1)), 10)
	if r.Len == 1 {
		return dst
	}
	return strconv.AppendInt(append(dst, ','), int64(r.Len), 10)
}

// A Hunk is a group of nearby changes with their context, made by [Compare].
type Hunk struct {
	Old, New Range

	source               *comparison
	oldOffset, newOffset int // of the ranges' first bytes
}

// Header returns the line that opens h, such as "@@ -1,4 +1,5 @@".
func (h Hunk) Header() string { return string(appendHeader(nil, h)) }

func appendHeader(dst []byte, h Hunk) []byte {
	dst = h.Old.appendTo(append(dst, "@@ -"...))
	dst = h.New.appendTo(append(dst, " +"...))
	return append(dst, " @@"...)
}

// Lines yields the lines of h in the order of a unified diff. They are made on
// demand, since a slice of them could be fifty times the size of the file.
func (h Hunk) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		before, after := h.source.old, h.source.new
		x, y := h.Old.Start, h.New.Start
		oldAt, newAt := h.oldOffset, h.newOffset
		for x < h.Old.End() || y < h.New.End() {
			var line Line
			switch {
			case x < h.Old.End() && before.changed[x]:
				line = Line{Removed, before.lineAt(oldAt), x, -1}
			case y < h.New.End() && after.changed[y]:
				line = Line{Added, after.lineAt(newAt), -1, y}
			default:
				line = Line{Context, before.lineAt(oldAt), x, y}
			}
			if line.Op != Added {
				x++
				oldAt += len(line.Bytes)
			}
			if line.Op != Removed {
				y++
				newAt += len(line.Bytes)
			}
			if !yield(line) {
				return
			}
		}
	}
}

func (v *version) lineAt(offset int) []byte {
	end := lineEnd(v.content, offset)
	return v.content[offset:end:end]
}

// hunks groups the changes whose contexts touch or overlap.
func (c *comparison) hunks() []Hunk {
	var hunks []Hunk
	oldCursor, newCursor := cursor{content: c.old.content}, cursor{content: c.new.content}
	at, gap := c.skipUnchanged(point{})
	for !c.atEnd(at) {
		lead := min(gap, contextLines)
		from := point{at.x - lead, at.y - lead}
		to := at
		gap = 0
		for gap <= 2*contextLines && !c.atEnd(at) {
			to = c.skipChanged(at)
			at, gap = c.skipUnchanged(to)
		}
		trail := min(gap, contextLines)
		hunks = append(hunks, Hunk{
			Old:       Range{from.x, to.x + trail - from.x},
			New:       Range{from.y, to.y + trail - from.y},
			source:    c,
			oldOffset: oldCursor.seek(from.x),
			newOffset: newCursor.seek(from.y),
		})
	}
	return hunks
}

func (c *comparison) atEnd(p point) bool {
	return p == point{len(c.old.changed), len(c.new.changed)}
}

func (c *comparison) skipUnchanged(p point) (next point, skipped int) {
	a, b := c.old.changed[p.x:], c.new.changed[p.y:]
	for skipped < len(a) && skipped < len(b) && !a[skipped] && !b[skipped] {
		skipped++
	}
	return point{p.x + skipped, p.y + skipped}, skipped
}

func (c *comparison) skipChanged(p point) point {
	for p.x < len(c.old.changed) && c.old.changed[p.x] {
		p.x++
	}
	for p.y < len(c.new.changed) && c.new.changed[p.y] {
		p.y++
	}
	return p
}
