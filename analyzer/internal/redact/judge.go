package redact

import "strings"

// couldBeSecret judges a value by itself and by its name.
func (s *scanner) couldBeSecret(set setting, v value) bool {
	text := v.text
	word := name(s.line[set.start:set.end])
	if v.quote == "" {
		text, _, _ = strings.Cut(text, `,"`) // the next name in compact JSON
		text = strings.TrimRight(text, ",;})]")
	}
	literal := v.quote == "'" && s.syntax == script
	mayRunOn := !v.last && v.quote == "" && text == v.text && s.ownsLine(set) // as in "password no more secrets"
	switch {
	case text == "", isPath(text), s.comment && hasAnyPrefix(text, "http://", "https://"):
		return false
	case isSwitch(text) && !mayRunOn:
		return false
	case all(text, upper|joiner) && name(text).endsIn("privatekey"): // a macro
		return false
	case !literal && s.syntax.isReference(text), !literal && hasAnyPrefix(s.line[v.start:], "!secret ", "!vault "):
		return false
	case v.quote == "" && equalsAnyFold(text, "{", "[", "(", "\\", "#"):
		return false
	case set.kind == keyName && equalsAnyFold(string(word), "auth", "_auth") && isBase64(text) && !isWord(text):
		return true // Docker's and npm's user:password, however short
	case set.kind == keyName && word.endsIn("auth", "credentials") && s.isLogin(set, v):
		return true
	case set.kind == keyName && word.equals("pin") && len(text) >= 4 && all(text, digit):
		return true
	case set.kind == keyName:
		return looksRandom(text) || isEncodedKey(text)
	case word.equals("token"), word.equals("pass"): // corosync's timeout, fsck's order
		return len(text) > 5 || !all(text, digit) || s.equalsAt(set.end)
	case word.equals("passwd"): // nsswitch.conf, sudoers
		return !equalsAnyFold(text, "files", "compat", "db", "nis", "nisplus", "ldap", "sss", "systemd", "winbind", "altfiles", "cache", "all")
	}
	return true
}

// isLogin reports whether a value is user:password, and not an address or a row of fields.
func (s *scanner) isLogin(set setting, v value) bool {
	const longestPort = 5
	user, password, _ := strings.Cut(v.text, ":")
	switch {
	case user == "", password == "", !all(strings.ReplaceAll(user, "@", ""), nameByte):
		return false
	case s.line[set.end:v.start] == ":":
		return false
	case equalsAnyFold(user, "unix", "inet", "tcp"), strings.HasPrefix(password, "//"), isPath(password):
		return false
	case len(password) <= longestPort && all(password, digit):
		return false
	}
	return !s.syntax.isReference(password)
}

// clues are what tells a setting from prose or code with the same words in it.
type clues struct {
	word      string // the name
	leads     bool   // the name starts its line
	afterUser bool   // the name follows an account, as in "login alice password x"
	prose     bool   // the name is in a comment, or in quoted text
	quoted    bool   // the value is
	odd       bool   // the value is no word of a sentence
	last      bool   // at most a comment follows the value
}

// readsAsSetting tells a setting from prose or code with the same words in it.
func (s *scanner) readsAsSetting(set setting, sep separator, v value) bool {
	leads := set.start == s.first
	inString := s.quote != 0 && v.quote != `\"`
	c := clues{
		word:      s.line[set.start:set.end],
		leads:     leads,
		afterUser: set.start == s.afterUser && !leads,
		prose:     s.comment || inString,
		quoted:    v.quote != "",
		odd:       !isWord(v.text),
		last:      v.last,
	}
	switch {
	case sep == equals:
		return true
	case sep == assignment && s.syntax == script && !c.quoted:
		return all(v.text, nameByte) && contains(v.text, digit) && c.last // in a here-document
	case sep == assignment:
		return !s.comment || c.leads || c.quoted || c.last || c.odd
	case sep == colon:
		return s.readsAsColonSetting(set, v, c)
	case at(v.text, 0) == '-' && !c.quoted:
		return false
	case at(c.word, 0) == '-':
		return s.readsAsFlag(v, c)
	}
	return s.readsAsSpacedSetting(v, c)
}

// readsAsColonSetting judges "name: value".
func (s *scanner) readsAsColonSetting(set setting, v value, c clues) bool {
	if c.prose || s.syntax == script {
		switch {
		case c.quoted && c.leads, c.quoted && !s.comment:
			return true
		case c.leads && c.last && !strings.HasSuffix(v.text, "."):
			return true
		case c.odd:
			return c.leads || c.last || s.quote != 0
		}
		return false
	}
	if v.start == set.end+1 { // perhaps an item in a:b:c
		return c.leads || c.odd
	}
	return c.leads || c.quoted || c.odd || c.last || !is(at(s.line, set.start-1), blank) || !isEnglish(c.word) || s.inFlowMapping(set)
}

// readsAsFlag judges "--name value".
func (s *scanner) readsAsFlag(v value, c clues) bool {
	if hasAnyPrefix(c.word, "--no-", "--ask-") || hasAnyPrefix(v.text, "|", ">", "<", "&") {
		return false
	}
	return !s.comment || c.odd
}

// readsAsSpacedSetting judges "name value", which is the likeliest to be prose.
func (s *scanner) readsAsSpacedSetting(v value, c clues) bool {
	fillsLine := c.leads && c.last
	switch {
	case c.word == "passwd" && !c.quoted, name(c.word).equals("community") && !c.leads, strings.HasSuffix(c.word, "."):
		return false // a command, BGP's community, the end of a sentence
	case c.prose && !isEnglish(c.word):
		return fillsLine
	case c.afterUser && c.odd:
		return true
	case c.prose && c.afterUser:
		return c.last && c.quoted
	case c.prose:
		unlikeProse := c.quoted || c.odd
		return fillsLine && unlikeProse
	case s.syntax != config && c.odd:
		return fillsLine
	case s.syntax != config:
		return fillsLine && c.quoted && !isEnglish(c.word)
	case c.quoted, c.afterUser:
		return true
	case c.leads:
		oddValue := c.odd && at(v.text, 0) != '[' // but not PAM's [control]
		return c.last || oddValue || !isEnglish(c.word)
	case isEncodedKey(strings.TrimSuffix(v.text, ";")):
		return true
	}
	return c.odd && c.last && !strings.Contains(v.text, `\`) // but not a pattern for log lines
}

// inFlowMapping reports whether a name is a key in YAML's {a: b, c: d}.
func (s *scanner) inFlowMapping(set setting) bool {
	c := at(s.line, set.start-2)
	return c == '{' || c == ','
}
