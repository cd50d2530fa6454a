package redact

import "strings"

// couldBeSecret judges a value by itself and by its name.
func (s *scanner) couldBeSecret(set setting, v value) bool {
	text, word := v.text, name(s.line[set.start:set.end])
	if v.quote == "" {
		text, _, _ = strings.Cut(text, `,"`) // the next name in compact JSON
		text = strings.TrimRight(text, ",;})]")
	}
	literal := v.quote == "'" && s.syntax == script
	switch {
	case text == "", isPath(text), s.comment && hasAnyPrefix(text, "http://", "https://"):
		return false
	case isSwitch(text) && (v.last || v.quote != "" || text != v.text || !s.ownsLine(set)):
		return false
	case all(text, upper|joiner) && name(text).endsIn("privatekey"): // a macro
		return false
	case !literal && (s.syntax.isReference(text) || hasAnyPrefix(s.line[v.start:], "!secret ", "!vault ")):
		return false
	case v.quote == "" && equalsAnyFold(text, "{", "[", "(", "\\", "#"):
		return false
	case set.kind == keyName && equalsAnyFold(string(word), "auth", "_auth") && isBase64(text) && !isWord(text):
		return true // Docker's and npm's user:password, however short
	case set.kind == keyName:
		return looksRandom(text) || isEncodedKey(text) || word.equals("pin") && len(text) >= 4 && all(text, digit)
	case word.equals("token"), word.equals("pass"): // corosync's timeout, fsck's order
		return len(text) > 5 || !all(text, digit) || s.equalsAt(set.end)
	case word.equals("passwd"): // nsswitch.conf, sudoers
		return !equalsAnyFold(text, "files", "compat", "db", "nis", "nisplus", "ldap", "sss", "systemd", "winbind", "altfiles", "cache", "all")
	}
	return true
}

// readsAsSetting tells a setting from prose or code with the same words in it.
func (s *scanner) readsAsSetting(set setting, sep separator, v value) bool {
	word, leads := s.line[set.start:set.end], set.start == s.first
	quoted, odd := v.quote != "", !isWord(v.text)
	afterUser := set.start == s.afterUser && !leads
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
	case sep == colon && v.start == set.end+1: // perhaps an item in a:b:c
		return leads || odd
	case sep == colon:
		return leads || quoted || odd || v.last || !is(at(s.line, set.start-1), blank) || !isEnglish(word) || s.inFlowMapping(set)
	case at(v.text, 0) == '-' && !quoted:
		return false
	case at(word, 0) == '-': // a flag
		return !hasAnyPrefix(word, "--no-", "--ask-") && (!s.comment || odd) && !hasAnyPrefix(v.text, "|", ">", "<", "&")
	case word == "passwd" && !quoted, name(word).equals("community") && !leads, strings.HasSuffix(word, "."):
		return false // a command, BGP's community, the end of a sentence
	case prose && isEnglish(word):
		return (leads || afterUser) && v.last && (quoted || odd) || afterUser && odd
	case prose:
		return leads && v.last
	case s.syntax != config:
		return afterUser && odd || leads && v.last && (odd || quoted && !isEnglish(word))
	case leads:
		return quoted || v.last || !isEnglish(word) || odd && at(v.text, 0) != '[' // not PAM's [control]
	}
	return quoted || afterUser || isEncodedKey(strings.TrimSuffix(v.text, ";")) || odd && v.last && !strings.Contains(v.text, `\`) // not a pattern for log lines
}

// inFlowMapping reports whether a name is a key in YAML's {a: b, c: d}.
func (s *scanner) inFlowMapping(set setting) bool {
	c := at(s.line, set.start-2)
	return c == '{' || c == ','
}
