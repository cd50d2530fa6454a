package cli

import (
	"cmp"
	"strings"
)

// overflow says what becomes of a line that is too long for a terminal.
type overflow uint8

const (
	wrapped  overflow = iota // between words, under its own start
	cut                      // the rest is not needed
	unbroken                 // it is to be pasted
)

// line is one line of a report. Its text is already printable.
type line struct {
	label, text       string
	labelShade, shade color
	overflow          overflow
}

// tie stands for a space at which no line is broken. No printable text has one.
const tie = "\x00"

// tied keeps what is there to be copied on one line of running text.
func tied(text string) string { return strings.ReplaceAll(text, " ", tie) }

func untied(text string) string { return strings.ReplaceAll(text, tie, " ") }

// inline is command for one that stands in running text.
func (s *session) inline(words ...string) string { return tied(s.command(words...)) }

// rows returns the line's text as a terminal of some width is to show it.
func (l line) rows(width int) []string {
	room := max(width-1-len(l.label), leastRoom)
	switch {
	case columns(l.text) <= room || l.overflow == unbroken:
		return []string{l.text}
	case l.overflow == cut:
		return []string{clip(l.text, room)}
	}
	var rows []string
	for word := range strings.SplitSeq(l.text, " ") {
		if last := len(rows) - 1; last >= 0 && columns(rows[last]+" "+word) <= room {
			rows[last] += " " + word
		} else {
			rows = append(rows, word)
		}
	}
	return rows
}

// fold breaks a sentence between words to fit the terminal, if there is one. A hint,
// an indented line and whatever is tied stay whole.
func (o *output) fold(text string) string {
	if o.width == 0 || columns(text) <= o.width || strings.HasPrefix(text, " ") || strings.HasPrefix(text, "hint: ") {
		return untied(text)
	}
	indent := "  "
	if strings.HasSuffix(text, ":") { // what is indented below a heading is its list
		indent = ""
	}
	return untied(strings.Join(line{label: indent, text: text}.rows(o.width+1), "\n"+indent))
}

// height returns the rows that lines take on the terminal, or else on a console.
func (s *session) height(lines []line) (height int) {
	width := cmp.Or(s.out.width, 80)
	for _, l := range lines {
		for _, row := range l.rows(width) {
			height += 1 + max(len(l.label)+columns(row)-1, 0)/width
		}
	}
	return height
}

// printLines leaves each line whole in a pipe, where it may be searched.
func (s *session) printLines(lines []line) {
	for _, l := range lines {
		rows, label := []string{l.text}, s.out.paint(l.labelShade, l.label)
		if s.out.width > 0 {
			rows = l.rows(s.out.width)
		}
		for _, row := range rows {
			s.out.line("%s%s", label, s.out.paint(l.shade, untied(row)))
			label = strings.Repeat(" ", len(l.label))
		}
	}
}
