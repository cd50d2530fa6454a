package check

import (
	"iter"
	"strings"
)

// settings yields, by number, the trimmed lines that are neither blank nor a # comment.
func settings(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimFunc(line, isBlank)
			if line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// fields splits at ASCII white space only, as C programs do: a pasted no-break space stays in its word.
func fields(line string) []string { return strings.FieldsFunc(line, isBlank) }

func isBlank(c rune) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// maxIncludeDepth stops a loop of includes that reaches a file by ever new names.
const maxIncludeDepth = 16

// isLeftover reports whether a name is that of a backup, or of an editor's or a package's spare copy.
func isLeftover(name string) bool {
	const endings words = " bak backup old orig save swp tmp disabled rpmnew rpmsave rpmorig pacnew pacsave pam-old "
	ending := name[strings.LastIndexByte(name, '.')+1:]
	return name[0] == '.' || strings.HasSuffix(name, "~") ||
		ending != name && (endings.has(ending) || strings.HasPrefix(ending, "dpkg-") || strings.HasPrefix(ending, "ucf-"))
}
