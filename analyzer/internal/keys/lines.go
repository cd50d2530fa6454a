package keys

import "strings"

// Line is a line of a file that says something.
type Line struct {
	Number int
	Text   string
}

// Lines returns a file's lines, trimmed, without the blank ones and the
// comments, whichever editor saved it.
func Lines(file []byte) (lines []Line) {
	text := strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(file))
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, Line{i + 1, line})
		}
	}
	return lines
}
