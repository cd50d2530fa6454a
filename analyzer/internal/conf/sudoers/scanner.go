package sudoers

import (
	"net/netip"
	"strings"
)

// scanner moves through the text. What counts as a word depends on where it
// stands, so the parser asks for the shape that it expects.
type scanner struct {
	text   string
	offset int
	line   int
}

// The characters that end each shape of word, unless a backslash comes first.
const (
	nameEnds     = "#>!=:,() \t\r\n\""
	pathEnds     = ",:= \t\r\n#"
	argumentEnds = ",: \t\r\n#"
	valueEnds    = "#=, \t\r\n\""
	fileEnds     = " \t\r\n"
)

func (s *scanner) rest() string { return s.text[s.offset:] }

// peek returns the next byte after any blanks, and a newline at the end of the text.
func (s *scanner) peek() byte {
	s.skipBlanks()
	if s.rest() == "" {
		return '\n'
	}
	return s.text[s.offset]
}

// skipBlanks also passes continued lines.
func (s *scanner) skipBlanks() {
	for {
		s.offset = len(s.text) - len(strings.TrimLeft(s.rest(), " \t"))
		if !s.continuation() {
			return
		}
	}
}

func (s *scanner) continuation() bool {
	rest, ok := strings.CutPrefix(s.rest(), `\`)
	if ok {
		rest, ok = strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(rest, " \t"), "\r"), "\n")
	}
	if ok {
		s.offset = len(s.text) - len(rest)
		s.line++
	}
	return ok
}

// take passes token if it comes next.
func (s *scanner) take(token string) bool {
	s.skipBlanks()
	ok := strings.HasPrefix(s.rest(), token)
	if ok {
		s.offset += len(token)
	}
	return ok
}

// atEnd reports whether only a comment is left on the line.
func (s *scanner) atEnd() bool {
	c := s.peek()
	comment := c == '#' && idLength(s.rest()) == 0
	return comment || c == '\n' || strings.HasPrefix(s.rest(), "\r\n")
}

// nextLine passes what is left of a statement. A comment cannot be continued.
func (s *scanner) nextLine() {
	for !s.atEnd() {
		s.offset++
	}
	_, rest, _ := strings.Cut(s.rest(), "\n")
	s.offset = len(s.text) - len(rest)
	s.line++
}

// word passes a run of characters. A backslash belongs to it only before one of
// escapable or, if that is empty, before anything but a tab or a line's end.
func (s *scanner) word(ends, escapable string) string {
	start := s.offset
	for rest := s.rest(); rest != "" && strings.IndexByte(ends, rest[0]) < 0; rest = s.rest() {
		if rest[0] == '\\' {
			if !s.atEscape(escapable) {
				break
			}
			s.offset++
		}
		s.offset++
	}
	return s.text[start:s.offset]
}

// atEscape reports whether the backslash that comes next keeps a character in a word.
func (s *scanner) atEscape(escapable string) bool {
	rest, probe := s.rest(), *s
	if len(rest) == 1 || probe.continuation() {
		return false
	}
	if escapable == "" {
		return rest[1] != '\t'
	}
	return strings.IndexByte(escapable, rest[1]) >= 0
}

// quoted passes a string in double quotes, which must not be empty.
func (s *scanner) quoted() (text string, ok bool) {
	s.offset++
	var out strings.Builder
	for s.rest() != "" {
		switch c := s.text[s.offset]; {
		case s.continuation():
			s.skipBlanks()
			continue
		case c == '\n' || c == '\r':
			return "", false
		case c == '"':
			s.offset++
			return out.String(), out.Len() > 0
		case strings.HasPrefix(s.rest(), `\"`):
			s.offset++
		}
		out.WriteByte(s.text[s.offset])
		s.offset++
	}
	return "", false
}

// idLength returns the length of a leading numeric id such as #1000, which is no comment.
func idLength(text string) int {
	number, ok := strings.CutPrefix(text, "#")
	number = strings.TrimPrefix(number, "-")
	rest := strings.TrimLeft(number, "0123456789")
	if !ok || len(rest) == len(number) {
		return 0
	}
	return len(text) - len(rest)
}

// ipv6 passes an IPv6 address or network, whose colons would otherwise end a word.
func (s *scanner) ipv6() (text string, ok bool) {
	rest := s.rest()
	text = rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdefABCDEF:./"))]
	address, _, _ := strings.Cut(text, "/")
	if parsed, err := netip.ParseAddr(address); err != nil || !parsed.Is6() {
		return "", false
	}
	s.offset += len(text)
	return text, true
}

// pattern passes a regular expression, which runs from ^ to $.
func (s *scanner) pattern() bool {
	for s.rest() != "" {
		if s.continuation() {
			continue
		}
		s.word("$#\r\n", "")
		if strings.HasPrefix(s.rest(), "$") {
			s.offset++
			return true
		}
		if probe := *s; !probe.continuation() {
			break
		}
	}
	return false
}

func isAlias(name string) bool {
	return name != "" && name[0] >= 'A' && name[0] <= 'Z' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// unescape drops the backslashes that keep characters in a word.
func unescape(word string) string {
	var out strings.Builder
	for i := 0; i < len(word); i++ {
		if word[i] == '\\' && i+1 < len(word) {
			i++
		}
		out.WriteByte(word[i])
	}
	return out.String()
}
