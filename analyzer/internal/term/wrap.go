package term

import "strings"

// Chunk is text that is never broken. The spaces that it starts with part it
// from the chunk before, and are dropped if it starts a row.
type Chunk struct {
	Text  string
	Color Color
}

// Words returns prose as chunks that follow some other chunk. What is tied is one chunk.
func Words(prose string) []Chunk {
	var chunks []Chunk
	for word := range strings.SplitSeq(prose, " ") {
		chunks = append(chunks, Chunk{Text: " " + Untied(word)})
	}
	return chunks
}

// filledRow is some chunks set side by side.
type filledRow struct {
	text    string // painted
	columns int
}

// fill is the one line breaker. It puts as many chunks in each row as fit in
// width, and starts each later row at indent. A chunk that fits nowhere is left for
// the terminal to wrap, so that it is still copied whole.
func (o *Output) fill(chunks []Chunk, width, indent int) []filledRow {
	var rows []filledRow
	var row filledRow
	for i, chunk := range chunks {
		if i > 0 && o.width > 0 && row.columns+Columns(chunk.Text) > width {
			rows = append(rows, row)
			row = filledRow{text: strings.Repeat(" ", indent), columns: indent}
			chunk.Text = strings.TrimLeft(chunk.Text, " ")
		}
		row.text += o.Paint(chunk.Color, chunk.Text)
		row.columns += o.Measure(chunk.Text)
	}
	return append(rows, row)
}

// Rows is text that has been broken to fit.
type Rows struct {
	Text []string
	// Height counts the rows of the screen, with those that the terminal wraps itself.
	Height int
}

// Flow sets chunks across the whole width, and starts each later row at indent.
func (o *Output) Flow(indent int, chunks ...Chunk) Rows { return o.flow(o.width, indent, chunks) }

// FlowWithMargin is Flow that leaves the last column free.
func (o *Output) FlowWithMargin(indent int, chunks ...Chunk) Rows {
	return o.flow(o.width-1, indent, chunks)
}

func (o *Output) flow(width, indent int, chunks []Chunk) Rows {
	var rows Rows
	for _, row := range o.fill(chunks, width, indent) {
		rows.Text = append(rows.Text, row.text)
		rows.Height += o.screenRows(row.columns)
	}
	return rows
}

// screenRows returns how many rows a line of so many columns takes.
func (o *Output) screenRows(columns int) int {
	if o.width == 0 {
		return 1
	}
	return 1 + max(columns-1, 0)/o.width
}

// PrintRows prints text that has been broken to fit.
func (o *Output) PrintRows(rows Rows) {
	for _, row := range rows.Text {
		o.Line("%s", row)
	}
}

// wrap breaks prose between words into rows of at most room columns.
func (o *Output) wrap(prose string, room int) []string {
	words := Words(prose)
	words[0].Text = words[0].Text[1:] // Nothing comes before the first word.
	return o.flow(max(room, leastRoom), 0, words).Text
}

// fold breaks a sentence to fit the terminal, if there is one. A hint, an
// indented line and whatever is tied stay whole, since they are there to be copied.
func (o *Output) fold(sentence string) string {
	staysWhole := strings.HasPrefix(sentence, " ") || strings.HasPrefix(sentence, "hint: ")
	if staysWhole || !o.Overflows(o.Measure(sentence)) {
		return Untied(sentence)
	}
	indent := "  "
	if strings.HasSuffix(sentence, ":") {
		indent = "" // It is a heading, and what is indented below it is its list.
	}
	return strings.Join(o.wrap(sentence, o.width-len(indent)), "\n"+indent)
}
