package term

import (
	"cmp"
	"strings"
)

// Overflow says what becomes of a Line that is too long for the terminal.
type Overflow uint8

const (
	// Wrap breaks it between words, and goes on under its own start.
	Wrap Overflow = iota
	// Cut drops the rest.
	Cut
	// Unbroken leaves it whole, since it is to be pasted.
	Unbroken
)

// Line is one line of a report: a label in the margin, and its text.
type Line struct {
	Label, Text       string
	LabelColor, Color Color
	Overflow          Overflow
}

// Paragraphs joins groups of lines, with a blank line between those that are not empty.
func Paragraphs(groups ...[]Line) []Line {
	var lines []Line
	for _, group := range groups {
		if len(lines) > 0 && len(group) > 0 {
			lines = append(lines, Line{})
		}
		lines = append(lines, group...)
	}
	return lines
}

// rows returns a line's text as the output is to show it.
func (o *Output) rows(l Line) []string {
	room := o.width - 1 - len(l.Label)
	switch {
	case o.width == 0, l.Overflow == Unbroken:
		return []string{Untied(l.Text)}
	case l.Overflow == Cut:
		return []string{Untied(Clip(l.Text, room))}
	}
	return o.wrap(l.Text, room)
}

// Height returns the rows that lines take on the terminal, or else on a console.
func (o *Output) Height(lines []Line) int {
	screen := Output{width: cmp.Or(o.width, consoleWidth)}
	height := 0
	for _, l := range lines {
		for _, row := range screen.rows(l) {
			height += screen.screenRows(len(l.Label) + Columns(row))
		}
	}
	return height
}

// PrintLines prints a report.
func (o *Output) PrintLines(lines ...Line) {
	for _, l := range lines {
		margin := o.Paint(l.LabelColor, l.Label)
		for _, row := range o.rows(l) {
			o.Line("%s%s", margin, o.Paint(l.Color, row))
			margin = strings.Repeat(" ", len(l.Label))
		}
	}
}
