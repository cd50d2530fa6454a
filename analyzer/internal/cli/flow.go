package cli

import "strings"

// chunk is printable text that is never broken. The spaces that it starts with
// part it from the chunk before.
type chunk struct {
	text  string
	shade color
}

// wordsOf returns prose as chunks that follow another. What is tied is one chunk.
func wordsOf(prose string) (chunks []chunk) {
	for word := range strings.SplitSeq(prose, " ") {
		chunks = append(chunks, chunk{text: " " + untied(word)})
	}
	return chunks
}

// flow sets chunks in one row. On a terminal, one that does not fit starts another,
// at indent. One that fits nowhere is left for the terminal to wrap, so that it is
// still copied whole; height counts the rows of the screen, with those.
func (o *output) flow(indent int, chunks ...chunk) (rows []string, height int) {
	row, used := "", 0
	endRow := func() {
		if rows, height = append(rows, row), height+1; o.width > 0 {
			height += (used - 1) / o.width
		}
	}
	for i, p := range chunks {
		if i > 0 && o.overflows(used+o.measure(p.text)) {
			endRow()
			row, used, p.text = strings.Repeat(" ", indent), indent, strings.TrimLeft(p.text, " ")
		}
		row, used = row+o.paint(p.shade, p.text), used+o.measure(p.text)
	}
	endRow()
	return rows, height
}

// measure is columns on a terminal. Elsewhere nothing overflows, so a long listing is spared the work.
func (o *output) measure(text string) int {
	if o.width == 0 {
		return 0
	}
	return columns(text)
}

func (o *output) overflows(width int) bool { return o.width > 0 && width > o.width }

func (o *output) printRows(rows []string) {
	for _, row := range rows {
		o.line("%s", row)
	}
}
