package redact

import "strings"

// A setting is a word of the current line that may name a secret.
type setting struct {
	kind       nameKind
	start, end int
}

// A separator is what stands between a name and its value.
type separator int

const (
	noSeparator separator = iota
	space                 // name value
	colon                 // name: value
	equals                // name=value
	assignment            // name = value, name => value, define('name', value)
)

// A value is what follows a setting's separator.
type value struct {
	start int
	quote string // that opens and closes it, if any
	text  string // a bounded start of it: the quoted text, or else the first word
	last  bool   // at most a comment follows text
}

func (s *scanner) scanSetting(set setting) int {
	before := at(s.line, set.start-1)
	if before == '<' && !s.equalsAt(set.end) {
		return s.scanElement(set)
	}
	if s.namesNextValue(set) {
		s.valueSecret = 2
		return s.scanElement(set)
	}

	sep, from := s.separatorAfter(set)
	inPath := before == '/' && set.start != s.first
	inExpansion := before == '$' || strings.HasSuffix(s.line[:set.start], "${")
	if set.kind == secretName && set.start == s.first && set.end == len(s.line) {
		s.openLaterValue(set, space, set.end)
	}
	if sep == noSeparator {
		return 0
	}
	mentioned := inPath || inExpansion
	if mentioned && sep < equals {
		return 0
	}

	next := 0
	if s.quote != 0 && at(s.line, set.end) == s.quote {
		// The quotes were the name's own.
		s.quote = 0
		next = set.end + 1
	}
	if s.quote != 0 && at(s.line, from) == s.quote && !s.splices(from) {
		return next // a prompt, such as "Password: "
	}
	if s.openBlock(set, sep, from) {
		return len(s.line)
	}
	if next := s.scanList(set, sep, from); next > 0 {
		return next
	}
	v := s.valueAt(from)
	if !s.couldBeSecret(set, v) || !s.readsAsSetting(set, sep, v) {
		return next
	}
	return s.maskValue(set, sep, v)
}

// scanList masks a list in brackets that is the value of a secret's name.
func (s *scanner) scanList(set setting, sep separator, from int) int {
	isList := sep != space && at(s.line, from) == '[' && !s.comment
	if !isList || !namesSecrets(s.line[set.start:set.end]) {
		return 0
	}
	end := strings.LastIndexByte(s.line, ']')
	if end < from {
		end = len(s.line)
	} else if !strings.ContainsAny(s.line[end+1:min(end+2, len(s.line))], ",;} \t") && end+1 < len(s.line) {
		return 0 // The bracket is part of a password.
	}
	return s.mask(from+1, end)
}

func (s *scanner) equalsAt(i int) bool { return at(s.line, i) == '=' }

// splices reports whether the quote at i is directly followed by more of the
// same shell word, as in 'password='x.
func (s *scanner) splices(i int) bool {
	return at(s.line, i-1) == '=' && is(at(s.line, i+1), alphanumeric)
}

// namesNextValue reports whether a secret's name is itself the value of a field
// called name or key, as in <property name="password" value="x"/>.
func (s *scanner) namesNextValue(set setting) bool {
	before := s.line[max(set.start-16, 0):set.start]
	field := strings.TrimRight(before, "\"' :=>")
	return set.kind == secretName && strings.ContainsAny(before[len(field):], ":=>") &&
		name(field).endsIn("name", "key") && !s.equalsAt(set.end)
}

// separatorAfter returns the separator after a name, and where the value starts.
func (s *scanner) separatorAfter(set setting) (separator, int) {
	i := set.end
	if at(s.line, i) == '\\' && is(at(s.line, i+1), quote) {
		i++
	}
	quoted := is(at(s.line, i), quote)
	if quoted {
		i++
	}
	if at(s.line, i) == ']' {
		i++
	}
	j := span(s.line, i, blank)
	rest := s.line[j:]
	spaced := j > i
	arrowStandsApart := spaced || quoted || is(at(rest, 2), blank|quote)
	leadsConfig := set.start == s.first && s.syntax == config

	switch {
	case hasAnyPrefix(rest, "=>", ":=") && arrowStandsApart:
		return assignment, span(s.line, j+2, blank)
	case hasAnyPrefix(rest, "== ", "=~ ", "!="):
		return noSeparator, 0
	case at(rest, 0) == '=' && spaced, at(rest, 0) == '=' && leadsConfig && is(at(rest, 1), blank):
		return assignment, span(s.line, j+1, blank)
	case at(rest, 0) == '=':
		return equals, j + 1
	case strings.HasPrefix(rest, ":: ") && set.start == s.first: // LDIF's base64
		return colon, span(s.line, j+2, blank)
	case at(rest, 0) == ':' && at(rest, 1) != ':' && !strings.HasPrefix(rest, "://"):
		return colon, span(s.line, j+1, blank)
	case at(rest, 0) == ',' && quoted && strings.Contains(s.line[max(set.start-12, 0):set.start], "define"):
		return assignment, span(s.line, j+1, blank)
	case spaced && i == set.end:
		return space, j
	}
	return noSeparator, 0
}

func (s *scanner) valueAt(i int) value {
	v := value{start: i}
	switch {
	case is(at(s.line, i), quote):
		v.quote = s.line[i : i+1]
	case at(s.line, i) == '\\' && is(at(s.line, i+1), quote):
		v.quote = s.line[i : i+2]
	}
	v.start += len(v.quote)

	window := s.line[:min(v.start+maxJudged, len(s.line))]
	end := v.start
	switch {
	case v.quote != "":
		end = closingQuote(window, end, v.quote)
	case at(window, end) == '<' && strings.HasSuffix(window, ">"):
		end = len(window)
	default:
		for end < len(window) && !is(window[end], blank) && window[end] != s.quote {
			end++
		}
	}
	v.text = window[v.start:end]
	rest := window[span(window, min(end+len(v.quote), len(window)), blank):]
	v.last = rest == "" || rest[0] == '#' || rest[0] == ';'
	return v
}

// ownsLine reports whether an unquoted value would run to the end of the line.
func (s *scanner) ownsLine(set setting) bool {
	return set.start == s.first && s.syntax == config && s.line[set.start] != '-'
}

// maskValue masks all of v. Where its end is in doubt, it masks too much.
func (s *scanner) maskValue(set setting, sep separator, v value) int {
	if v.quote != "" {
		end := closingQuote(s.line, v.start, v.quote)
		if end == len(s.line) {
			s.openQuotedBlock(v.quote)
		}
		return s.mask(v.start, end) + len(v.quote)
	}
	switch {
	case s.quote != 0 && s.quoteFrom == set.start: // Environment="PASSWORD=a b"
		return s.mask(v.start, closingQuote(s.line, v.start, string(s.quote)))
	case s.quote == 0 && s.ownsLine(set), s.quote == 0 && sep == assignment && s.syntax == config:
		return s.mask(v.start, len(strings.TrimSuffix(s.line, ";")))
	}
	return s.mask(v.start, s.wordEnd(v.start))
}

// wordEnd returns the end of an unquoted value among others: a blank, the
// enclosing quote, or the next name in "a=1,b=2", "a=1;b=2" or "a=1&b=2".
func (s *scanner) wordEnd(i int) int {
	for ; i < len(s.line); i++ {
		switch c := s.line[i]; {
		case c == '\\':
			i++
		case is(c, blank), c == s.quote && c != 0:
			return i
		case c == ',' || c == ';' || c == '&':
			end := span(s.line, i+1, nameByte)
			nameFollows := end > i+1 && s.equalsAt(end)
			if nameFollows || at(s.line, i+1) == '"' {
				return i
			}
		}
	}
	return len(s.line)
}
