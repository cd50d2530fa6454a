// Package printable keeps users' text from acting on a terminal, a journal or
// a shell: whatever bytes go in, only visible characters come out.
package printable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Line returns text as one line, with control characters, invisible characters
// and invalid UTF-8 written as backslash escapes.
func Line(text string) string { return escape(text, strconv.IsPrint) }

// Text is Line for file content: tabs and newlines stay as they are.
func Text(text string) string {
	return escape(text, func(r rune) bool { return r == '\n' || r == '\t' || strconv.IsGraphic(r) })
}

func escape(text string, keep func(rune) bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || !keep(r) {
			quoted := strconv.Quote(text[i : i+size])
			out.WriteString(text[copied:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Command returns a command line that a shell reads back as exactly these words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}

func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	if Line(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return "$" + Octal(word, '\'')
}

// Octal returns text between quotes, as C and a shell's $'...' read it. Its
// escapes have a fixed width, so the next character cannot join one.
func Octal(text string, quote byte) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == quote || b == '\\' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return string(quote) + out.String() + string(quote)
}
