package redact

import "strings"

// A block is a secret that continues on the lines after its name.
type block struct {
	kind    blockKind
	indent  int    // of the name, which the lines of an indented block exceed
	comment bool   // the block is commented out
	closer  string // ends a delimited block
}

type blockKind int

const (
	noBlock     blockKind = iota
	yamlScalar            // after "name: |"
	loneScalar            // after "name:", unless a mapping follows
	elementText           // after "<name>"
	delimited             // after `name = """`, or a quote left open
	accounts              // after cloud-init's "chpasswd:", where a line may be user:password
	privateKey            // after "-----BEGIN PRIVATE KEY-----"
)

// openBlock reports whether the value at from starts a block, and if so masks
// the part of it on this line.
func (s *scanner) openBlock(set setting, sep separator, from int) bool {
	if set.kind != secretName || sep == space {
		return false
	}
	rest := s.line[from:]
	if hasAnyPrefix(rest, `"""`, "'''") {
		s.block = block{kind: delimited, closer: rest[:3]}
		s.maskDelimited(from + 3)
		return true
	}
	if sep != colon || set.start > s.first+1 || s.syntax == command {
		return false
	}
	indicator := rest[:until(rest, 0, blank)]
	switch {
	case rest == "" && !s.comment && s.syntax == config:
		s.block = block{kind: loneScalar, indent: s.first}
	case hasAnyPrefix(indicator, "|", ">") && strings.Trim(indicator[1:], "+-123456789") == "":
		s.block = block{kind: yamlScalar, indent: s.first, comment: s.comment}
	default:
		return false
	}
	return true
}

// openQuotedBlock continues a value whose quote is open at the end of the line,
// if the next such quote ends a line. Otherwise the quote is a slip, and the
// lines after it are what the reader needs to see.
func (s *scanner) openQuotedBlock(closer string) {
	_, after, found := strings.Cut(s.text[s.offset+len(s.line):], closer)
	if found && !s.comment && (after == "" || hasAnyPrefix(after, "\n", "\r\n")) {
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
		start, inside = len(s.line)-len(password), true
	case yamlScalar:
		inside = start > s.block.indent && (s.comment || !s.block.comment)
	case loneScalar:
		isMapping := strings.Contains(text, ": ") || strings.HasSuffix(text, ":") || hasAnyPrefix(text, "- ", "{", "[")
		inside = start > s.block.indent && !s.comment && !isMapping && !isPath(text) && !config.isReference(strings.Trim(text, `"'`))
	case elementText:
		inside = text[0] != '<' && !config.isReference(text)
	case privateKey:
		text = strings.Trim(s.line[s.first:], `"',\`)
		if hasAnyPrefix(text, "Proc-Type:", "DEK-Info:", "Version:", "Comment:") {
			return true
		}
		start, inside = s.first, !contains(text, blank) && !strings.Contains(text, "-----")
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
		end, s.block = start+i, block{}
	}
	s.mask(start, end)
}

// scanPrivateKey masks a PEM private key, on this line or on those that follow.
// The label of its BEGIN line starts at i.
func (s *scanner) scanPrivateKey(i int) int {
	const dashes = "-----"
	label, _, closed := strings.Cut(s.line[i:min(i+64, len(s.line))], dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") && !strings.Contains(label, "Static key") {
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
