package redact

import "strings"

// A block is a secret that continues on the lines after its name.
type block struct {
	kind    blockKind
	indent  int    // of the name, which the lines of an indented block exceed
	comment bool   // the block is commented out
	closer  string // ends a delimited block
	// keysOnly is set if the name, such as "keys", does not make every value a secret.
	keysOnly bool
}

type blockKind int

const (
	noBlock     blockKind = iota
	yamlScalar            // after "name: |"
	loneScalar            // after "name:" or "name =": a value or a list, unless a mapping follows
	continued             // after a backslash where the value should be
	bracketed             // after "name = ["
	section               // after a heading under which every value is secret
	elementText           // after "<name>"
	delimited             // after `name = """`, or a quote left open
	accounts              // after cloud-init's "chpasswd:", where a line may be user:password
	privateKey            // after "-----BEGIN PRIVATE KEY-----"
)

// openBlock reports whether the value at from starts a block, and if so masks
// the part of it on this line.
func (s *scanner) openBlock(set setting, sep separator, from int) bool {
	rest := s.line[from:]
	if s.openLaterValue(set, sep, from) {
		return true
	}
	if set.kind != secretName || sep == space {
		return false
	}
	if hasAnyPrefix(rest, `"""`, "'''") {
		s.block = block{kind: delimited, closer: rest[:3]}
		s.maskDelimited(from + 3)
		return true
	}
	if sep != colon || set.start > s.first+1 || s.syntax == command {
		return false
	}
	indicator := rest[:until(rest, 0, blank)]
	if !hasAnyPrefix(indicator, "|", ">") || strings.Trim(indicator[1:], "+-123456789") != "" {
		return false
	}
	s.block = block{kind: yamlScalar, indent: s.first, comment: s.comment}
	return true
}

// openLaterValue reports whether a setting's value starts on the next line, or is
// a list that runs on to it.
func (s *scanner) openLaterValue(set setting, sep separator, from int) bool {
	if s.comment || s.syntax == command {
		return false
	}
	rest := s.line[from:]
	leads := set.start <= s.first+1
	next := block{indent: s.first, keysOnly: !namesSecrets(s.line[set.start:set.end])}
	switch {
	case rest == `\` && !next.keysOnly:
		next.kind = continued
	case rest == "" && leads && s.syntax == config:
		next.kind = loneScalar
	case sep != space && at(rest, 0) == '[' && !strings.Contains(rest[:min(len(rest), maxJudged)], "]") && len(rest) < maxJudged:
		next.kind = bracketed
		s.block = next
		s.maskItem(from + 1)
	default:
		return false
	}
	s.block = next
	return true
}

// namesSecrets reports whether all that is listed under a name is secret.
func namesSecrets(word string) bool {
	return classify(word) == secretName || name(word).endsIn("passwords", "secrets", "tokens")
}

// maskItem masks the rest of the line as a value of the open block, if it is a secret.
func (s *scanner) maskItem(start int) {
	start = span(s.line, start, blank)
	end := max(start, len(strings.TrimRight(s.line, ",]; \t")))
	value := strings.Trim(s.line[start:end], `"'`)
	switch {
	case isPath(value), config.isReference(value), isPublicKey(value):
	case s.block.keysOnly && !looksRandom(value) && !isEncodedKey(value):
	default:
		s.mask(start, end)
	}
}

// continueLoneScalar handles a line after a name that had no value on its own.
func (s *scanner) continueLoneScalar(start int) bool {
	text := s.line[s.first:]
	isItem := strings.HasPrefix(s.line[start:], "- ") && s.first > s.block.indent
	isSetting := strings.Contains(text, ": ") || strings.HasSuffix(text, ":") || strings.Contains(strings.TrimRight(text, `="',`), "=")

	switch {
	case s.comment:
		return false
	case text == "[":
		s.block.kind = bracketed
		return true
	case isSetting, hasAnyPrefix(text, "{", "[", "<", "}"):
	case isItem, start > s.block.indent, isLoneValue(text):
		s.maskItem(s.first)
		return s.done > s.offset
	}
	s.block = block{}
	return false
}

// isLoneValue reports whether text is a single word that is quoted, or is no word of prose.
func isLoneValue(text string) bool {
	if contains(text, blank) {
		return false
	}
	return is(at(text, 0), quote) || !isWord(text)
}

// openQuotedBlock continues a value whose quote is open at the end of the line,
// if the next such quote ends a line. Otherwise the quote is a slip, and the
// lines after it are what the reader needs to see.
func (s *scanner) openQuotedBlock(closer string) {
	_, after, found := strings.Cut(s.text[s.offset+len(s.line):], closer)
	if !found || s.comment {
		return
	}
	if after == "" || hasAnyPrefix(after, "\n", "\r\n") {
		s.block = block{kind: delimited, closer: closer}
	}
}

// continueBlock masks the current line if it belongs to the open block, and
// reports whether it did.
func (s *scanner) continueBlock() bool {
	start := span(s.line, 0, blank)
	if s.block.comment {
		start = s.first
	}
	text := s.line[start:]

	inside := false
	switch s.block.kind {
	case delimited:
		s.maskDelimited(start)
		return true
	case accounts:
		if start <= s.block.indent && !s.comment {
			break
		}
		user, password, _ := strings.Cut(s.line[s.first:], ":")
		if password == "" || is(password[0], blank) || contains(user, blank) || password == "RANDOM" {
			return false
		}
		start = len(s.line) - len(password)
		inside = true
	case yamlScalar:
		commentEnded := s.block.comment && !s.comment
		inside = start > s.block.indent && !commentEnded
	case loneScalar:
		return s.continueLoneScalar(start)
	case continued:
		s.maskItem(start)
		if !strings.HasSuffix(text, `\`) {
			s.block = block{}
		}
		return true
	case bracketed:
		if hasAnyPrefix(text, "]", "{", "[") || containsAny(text, " = ", `": `) {
			break
		}
		if !s.comment {
			s.maskItem(start)
		}
		if strings.HasSuffix(strings.TrimRight(text, ",;"), "]") {
			s.block = block{}
		}
		return s.done > s.offset
	case section:
		start = strings.IndexByte(s.line, '=') + 1
		inside = text[0] != '['
	case elementText:
		inside = text[0] != '<' && !config.isReference(text)
	case privateKey:
		text = strings.Trim(s.line[s.first:], `"',\`)
		if hasAnyPrefix(text, "Proc-Type:", "DEK-Info:", "Version:", "Comment:") {
			return true
		}
		start = s.first
		inside = !contains(text, blank) && !strings.Contains(text, "-----")
	case noBlock:
	}
	if inside {
		s.mask(start, len(s.line))
	} else {
		s.block = block{}
	}
	return inside
}

func (s *scanner) maskDelimited(start int) {
	end := len(s.line)
	if i := strings.Index(s.line[start:], s.block.closer); i >= 0 {
		end = start + i
		s.block = block{}
	}
	s.mask(start, end)
}

// scanPrivateKey masks a PEM private key, on this line or on those that follow.
// The label of its BEGIN line starts at i.
func (s *scanner) scanPrivateKey(i int) int {
	const dashes = "-----"
	label, _, closed := strings.Cut(s.line[i:min(i+64, len(s.line))], dashes)
	if !closed || !containsAny(label, "PRIVATE KEY", "Static key") {
		return 0
	}
	start := i + len(label) + len(dashes)
	body, _, _ := strings.Cut(s.line[start:], dashes)
	if len(body) < 16 { // too short for a key: at most a quote or an escape
		s.block = block{kind: privateKey}
		return start
	}
	return s.mask(start, start+len(body))
}
