package grub

import "strings"

// token is a word, or else a separator: a newline, ";", "{" or "}".
type token struct {
	line int
	// text is as it is written, with quotes.
	text string
	// broken marks a word whose quote is never closed, or a character that GRUB reserves.
	broken bool
}

func (t token) endsCommand() bool { return t.text == "\n" || t.text == ";" || t.text == "" }

// lex splits a script. The last token is empty.
func lex(script string) (tokens []token) {
	script = strings.ReplaceAll(script, "\r", "")
	line := 1
	for script != "" {
		size, broken := 1, false
		switch c := script[0]; {
		case c == ' ' || c == '\t':
			script = script[1:]
			continue
		case strings.HasPrefix(script, "\\\n"):
			script, line = script[2:], line+1
			continue
		case c == '#':
			comment, _, _ := strings.Cut(script, "\n")
			script = script[len(comment):]
			continue
		case strings.IndexByte("|&<>", c) >= 0:
			broken = true
		case strings.IndexByte("\n;{}", c) < 0:
			size, broken = wordLength(script)
		}
		tokens = append(tokens, token{line, script[:size], broken})
		script, line = script[size:], line+strings.Count(script[:size], "\n")
	}
	return append(tokens, token{line: line})
}

func wordLength(script string) (size int, broken bool) {
	var quote byte
	for ; size < len(script); size++ {
		switch c := script[size]; {
		case c == '\\' && quote != '\'':
			size++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(script[size:], "${"):
			end := strings.IndexAny(script[size:], "} \n")
			if end < 0 || script[size+end] != '}' {
				return size + 2, true
			}
			size += end
		case strings.IndexByte(" \t\n;{}|&<>", c) >= 0:
			return size, false
		}
	}
	return len(script), quote != 0
}

// Unknown stands in a value for a part that is decided only at boot.
const Unknown = "\x00"

// expand removes a word's quotes and replaces its variables.
func expand(word string, lookup func(name string) string) string {
	var (
		out   strings.Builder
		quote byte
	)
	for i := 0; i < len(word); i++ {
		c := word[i]
		// Within double quotes a backslash escapes only a few characters.
		escapes := c == '\\' && i+1 < len(word)
		if escapes && quote != 0 {
			escapes = strings.IndexByte("$\"\\\n", word[i+1]) >= 0
		}
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && strings.IndexByte(`"'`, c) >= 0:
			quote = c
		case quote == '\'':
			out.WriteByte(c)
		case escapes:
			i++
			if word[i] != '\n' {
				out.WriteByte(word[i])
			}
		case c == '$':
			name, size := variable(word[i+1:])
			out.WriteString(lookup(name))
			i += size
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// variable returns the name that follows a "$", and how much text it takes.
func variable(text string) (name string, size int) {
	if inside, braced := strings.CutPrefix(text, "{"); braced {
		name, _, _ = strings.Cut(inside, "}")
		return name, len(name) + 2
	}
	const nameCharacters = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	size = len(text) - len(strings.TrimLeft(text, nameCharacters))
	return text[:size], size
}
