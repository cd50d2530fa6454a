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
	inExpansion := before == '$' || before == '{' && at(s.line, set.start-2) == '$'
	if sep == noSeparator || sep < equals && (inPath || inExpansion) {
		return 0
	}

	next := 0
	if s.quote != 0 && at(s.line, set.end) == s.quote {
		s.quote, next = 0, set.end+1 // the quotes were the name's own
	}
	if s.quote != 0 && at(s.line, from) == s.quote && !s.splices(from) {
		return next // a prompt, such as "Password: "
	}
	if s.openBlock(set, sep, from) {
		return len(s.line)
	}
	v := s.valueAt(from)
	if !s.couldBeSecret(set, v) || !s.readsAsSetting(set, sep, v) {
		return next
	}
	return s.maskValue(set, sep, v)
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
	rest, spaced := s.line[j:], j > i

	switch {
	case hasAnyPrefix(rest, "=>", ":=") && (spaced || quoted || is(at(rest, 2), blank|quote)):
		return assignment, span(s.line, j+2, blank)
	case hasAnyPrefix(rest, "== ", "=~ ", "!="):
		return noSeparator, 0
	case at(rest, 0) == '=' && (spaced || is(at(rest, 1), blank) && set.start == s.first && s.syntax == config):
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

// couldBeSecret judges a value by itself and by its name.
func (s *scanner) couldBeSecret(set setting, v value) bool {
	text, word := v.text, name(s.line[set.start:set.end])
	if v.quote == "" {
		text, _, _ = strings.Cut(text, `,"`) // the next name in compact JSON
		text = strings.TrimRight(text, ",;})")
	}
	literal := v.quote == "'" && s.syntax == script
	switch {
	case text == "", isSwitch(text) && (v.last || text != v.text || len(text) > 1), isPath(text):
		return false
	case !literal && (s.syntax.isReference(text) || hasAnyPrefix(s.line[v.start:], "!secret ", "!vault ")):
		return false
	case v.quote == "" && equalsAnyFold(text, "{", "[", "[]", "(", "\\", "#"):
		return false
	case set.kind == keyName:
		return looksRandom(text) || word.equals("pin") && len(text) >= 4 && all(text, digit)
	case word.equals("token"), word.equals("pass"): // corosync's timeout, fsck's order
		return len(text) > 5 || !all(text, digit)
	case word.equals("passwd"): // nsswitch.conf, sudoers
		return !equalsAnyFold(text, "files", "compat", "db", "nis", "nisplus", "ldap", "sss", "systemd", "winbind", "altfiles", "cache", "all")
	}
	return true
}

// readsAsSetting tells a setting from prose or code with the same words in it.
func (s *scanner) readsAsSetting(set setting, sep separator, v value) bool {
	word, leads := s.line[set.start:set.end], set.start == s.first
	quoted, odd := v.quote != "", !isWord(v.text)
	prose := s.comment || s.quote != 0 && v.quote != `\"`
	switch {
	case sep == equals:
		return true
	case sep == assignment && s.syntax == script && !quoted:
		return all(v.text, nameByte) && contains(v.text, digit) && v.last // in a here-document
	case sep == assignment:
		return !s.comment || leads || quoted || v.last || odd
	case sep == colon && (prose || s.syntax == script):
		return quoted && (leads || !s.comment) || leads && v.last && !strings.HasSuffix(v.text, ".") || odd && (leads || v.last || s.quote != 0)
	case sep == colon:
		return leads || quoted || odd || v.last || !is(at(s.line, set.start-1), blank) || !isEnglish(word) || s.inFlowMapping(set)
	case at(v.text, 0) == '-' && !quoted:
		return false
	case at(word, 0) == '-': // a flag
		return !hasAnyPrefix(word, "--no-", "--ask-") && (!s.comment || odd) && !hasAnyPrefix(v.text, "|", ">", "<", "&")
	case word == "passwd" && !quoted, name(word).equals("community") && !leads, strings.HasSuffix(word, "."):
		return false // a command, BGP's community, the end of a sentence
	case prose && isEnglish(word):
		return (leads || s.account) && v.last && (quoted || odd) || s.account && odd
	case prose:
		return leads && v.last
	case s.syntax != config:
		return s.account && odd || leads && v.last && (odd || quoted && !isEnglish(word))
	case leads:
		return quoted || v.last || !isEnglish(word) || odd && at(v.text, 0) != '[' // not PAM's [control]
	}
	return quoted || s.account || odd && v.last
}

// inFlowMapping reports whether a name is a key in YAML's {a: b, c: d}.
func (s *scanner) inFlowMapping(set setting) bool {
	c := at(s.line, set.start-2)
	return c == '{' || c == ','
}

// maskValue masks all of v. Where its end is in doubt, it masks too much.
func (s *scanner) maskValue(set setting, sep separator, v value) int {
	if v.quote != "" {
		end := closingQuote(s.line, v.start, v.quote)
		return s.mask(v.start, end) + len(v.quote)
	}
	ownsLine := set.start == s.first && s.syntax == config && at(s.line, set.start) != '-'
	switch {
	case s.quote != 0 && s.quoteFrom == set.start: // Environment="PASSWORD=a b"
		return s.mask(v.start, closingQuote(s.line, v.start, string(s.quote)))
	case s.quote == 0 && (ownsLine || sep == assignment && s.syntax == config):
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
			if end := span(s.line, i+1, nameByte); end > i+1 && s.equalsAt(end) || at(s.line, i+1) == '"' {
				return i
			}
		}
	}
	return len(s.line)
}

// scanElement masks the text of an XML element whose opening tag holds set.
func (s *scanner) scanElement(set setting) int {
	tag := s.line[set.end:min(set.end+maxJudged, len(s.line))]
	i := strings.IndexAny(tag, "<>")
	if i < 0 || tag[i] != '>' || at(tag, i-1) == '/' || strings.Contains(tag[:i], "value") {
		return 0
	}
	start, closer := set.end+i+1, "</"
	if strings.HasPrefix(s.line[start:], "<![CDATA[") {
		start, closer = start+len("<![CDATA["), "]]>"
	}
	if start == len(s.line) && set.kind == secretName && !s.comment && set.start == s.first+1 {
		s.block = block{kind: elementText}
		return start
	}
	length := strings.IndexByte(s.line[start:], '<')
	if closer != "</" { // character data may hold a '<'
		if length = strings.Index(s.line[start:], closer); length < 0 {
			return s.mask(start, len(s.line))
		}
	}
	if length < 0 || !strings.HasPrefix(s.line[start+length:], closer) {
		return 0 // a placeholder in prose, such as <password>
	}
	text := strings.TrimSpace(s.line[start : start+min(length, maxJudged)])
	if !s.couldBeSecret(set, value{start: start, text: text, last: true}) {
		return 0
	}
	s.quote, s.valueSecret = 0, 0
	return s.mask(start, start+length)
}
