package glob

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Literal returns a pattern for one path. What a rule cannot spell matches as any character.
func Literal(path string) string {
	var pattern strings.Builder
	for _, r := range path {
		switch {
		case r == utf8.RuneError || !strconv.IsPrint(r):
			r = '?'
		case strings.ContainsRune(`\*?[]{}`, r):
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}
