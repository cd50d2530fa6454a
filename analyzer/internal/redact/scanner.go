package redact

import "strings"

// A scanner reads a text once, a line and then a word at a time.
type scanner struct {
	format
	output

	line   string // without its line end
	offset int    // of line in the text
	lineState

	// What earlier lines have said about this one.
	block       block
	valueSecret int // lines left in which a field called "value" is secret
	enclosure
}

type lineState struct {
	first     int  // where the line starts, after indentation and comment marks
	comment   bool // the scan is in a comment
	quote     byte // the quote that the scan is inside, or 0
	quoteFrom int  // where that quoted text starts
	afterUser int  // where the word after an account starts: "login alice password x"
	nextTag   int  // the next '<' or the end of the line, if beyond the scan
	urlPath   int  // where the path of the last URL starts
	urlEnd    int  // where that URL ends
	program   program
}

// scan reads at most so many lines.
func (s *scanner) scan(lines int) {
	for line := range strings.Lines(s.text) {
		lines--
		if lines < 0 {
			return
		}
		s.line = line
		for n := len(s.line); n > 0 && s.line[n-1] <= ' '; n-- {
			s.line = s.line[:n-1]
		}
		if s.line != "" {
			s.scanLine()
			s.endLoginModule()
		}
		s.offset += len(line)
	}
}

// mask hides part of the current line and returns its end.
func (s *scanner) mask(start, end int) int {
	s.hide(s.offset+start, s.offset+end)
	return end
}

func (s *scanner) scanLine() {
	s.lineState = lineState{}
	s.first, s.comment = skipLeader(s.line)
	s.valueSecret = max(s.valueSecret-1, 0)
	if s.block.kind != noBlock && s.continueBlock() {
		return
	}
	if s.record != nil {
		if start, end, ok := s.record(s.line); ok {
			s.mask(start, end)
			return
		}
	}

	for i := s.first; i < len(s.line); {
		if is(s.line[i], nameByte) {
			end := span(s.line, i, nameByte)
			i = max(end, s.scanWord(i, end))
		} else {
			i = max(i+1, s.scanPunctuation(i))
		}
	}
}

// skipLeader skips indentation, comment marks and a list item's dash.
func skipLeader(line string) (first int, comment bool) {
	first = len(line) - len(strings.TrimPrefix(line, "\ufeff"))
	for ; first < len(line); first++ {
		c, next := line[first], at(line, first+1)
		switch {
		case is(c, blank), c == '-' && is(next, blank):
		case c == '#', c == ';':
			comment = true
		case comment && c == '/', comment && c == '*':
		case c == '/' && next == '/', c == '/' && next == '*', c == '*' && next == ' ':
			comment = true
		default:
			return first, comment
		}
	}
	return first, comment
}

// The scan methods below return how far they have dealt with the line, or 0 if
// they found nothing of theirs.

func (s *scanner) scanPunctuation(i int) int {
	switch c := s.line[i]; c {
	case '"', '\'':
		if s.quote == c {
			s.quote = 0
		} else if s.quote == 0 && !is(at(s.line, i-1), alphanumeric) { // not an apostrophe
			s.quote = c
			s.quoteFrom = i + 1
		}
	case '\\':
		if is(at(s.line, i+1), quote) {
			return i + 2
		}
	case '#':
		if s.quote == 0 && is(at(s.line, i-1), blank) {
			s.comment = true
		}
	case '|', ';':
		s.program = program{}
	case ':':
		return s.scanURL(i)
	case '@':
		return s.scanDataSource(i)
	case '[':
		if s.line == "[vpn-secrets]" {
			s.block = block{kind: section}
		}
	case '$':
		return s.scanHash(i)
	case '{':
		next := s.scanHash(i)
		if next == 0 {
			s.openBrace(i)
		}
		return next
	case '}':
		s.closeBrace()
	}
	return 0
}

func (s *scanner) scanWord(start, end int) int {
	const shortest = 2 // "pw", "-p"
	if end-start < shortest {
		return 0
	}
	if next := s.scanToken(start, end); next > 0 {
		return next
	}
	if next := s.scanURLWord(start, end); next > 0 {
		return next
	}
	if next := s.scanKeyword(start, end); next > 0 {
		return next
	}
	if next := s.scanLoginModule(start, end); next > 0 {
		return next
	}
	word := s.line[start:end]
	kind := max(classify(word), s.enclosedKind(word))
	if s.valueSecret > 0 && equalsAnyFold(word, "value") {
		kind = secretName
		s.valueSecret = 0
	}
	if kind == innocentName {
		return 0
	}
	return s.scanSetting(setting{kind, start, end})
}
