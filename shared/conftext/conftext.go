// Package conftext splits configuration text into lines and fields as C programs
// do. It takes any bytes, does no I/O and never fails.
package conftext

import (
	"iter"
	"strings"
)

// Settings yields, by number, the trimmed lines that are neither blank nor a # comment.
func Settings(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimFunc(line, IsBlank)
			if line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// Fields splits at ASCII white space only, as C programs do: a pasted no-break space stays in its word.
func Fields(line string) []string { return strings.FieldsFunc(line, IsBlank) }

// IsBlank reports whether a character is ASCII white space.
func IsBlank(c rune) bool {
	switch c {
	case ' ', '\t', '\n', '\v', '\f', '\r':
		return true
	}
	return false
}
