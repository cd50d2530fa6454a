package sudoers

import "strings"

// isOption reports whether name is reserved for an option of a command.
func isOption(name string) bool {
	switch name {
	case "CHROOT", "CWD", "NOTBEFORE", "NOTAFTER", "TIMEOUT", "ROLE", "TYPE", "APPARMOR_PROFILE":
		return true
	}
	return false
}

// tag passes a tag such as NOPASSWD: if one comes next.
func (s *scanner) tag() bool {
	probe := *s
	probe.skipBlanks()
	switch strings.TrimPrefix(probe.word(nameEnds, ""), "NO") {
	case "PASSWD", "EXEC", "SETENV", "LOG_INPUT", "LOG_OUTPUT", "MAIL", "FOLLOW", "INTERCEPT":
		if strings.HasPrefix(strings.TrimLeft(probe.rest(), " \t"), ":") && probe.take(":") {
			*s = probe
			return true
		}
	}
	return false
}

func (s *scanner) atTag() bool {
	probe := *s
	return probe.tag()
}

func (p *parser) optionsAndTags() bool {
	for {
		p.skipBlanks()
		probe := p.scanner
		name := probe.word(nameEnds, "")
		if !isOption(name) {
			break
		}
		p.scanner = probe
		if !p.take("=") {
			return p.expected("sudoers/syntax-option-equals", `"=" after %s`, name)
		}
		if !validOption(name, p.value(nameEnds)) {
			return p.expected("sudoers/syntax-option-value", "a valid value for %s", name)
		}
	}
	for more := true; more; {
		more = p.tag()
	}
	return true
}

// value passes a word that may be quoted. It is empty if there is none.
func (p *parser) value(ends string) string {
	if p.peek() == '"' {
		text, _ := p.quoted()
		return text
	}
	return p.word(ends, "")
}

func validOption(name, value string) bool {
	switch name {
	case "CWD", "CHROOT":
		return isDirectory(value)
	case "TIMEOUT":
		return isTimeout(value)
	case "NOTBEFORE", "NOTAFTER":
		return len(value) >= len("2006010215") && strings.Trim(unescape(value), "0123456789.,Z+-") == ""
	}
	return value != ""
}

func (p *parser) commands(withArguments bool) bool {
	for more := true; more; more = p.take(",") {
		if !p.command(withArguments) {
			return false
		}
	}
	return true
}

func (p *parser) command(withArguments bool) bool {
	if !p.digests() {
		return p.expected("sudoers/syntax-digest", "a whole digest")
	}
	p.negations()
	switch p.peek() {
	case '/':
		path := p.word(pathEnds, ",:= \t#")
		if path == "/" || strings.HasSuffix(path, "/sudoedit") {
			return p.expected("sudoers/syntax-path", "a command's full path, or sudoedit without one")
		}
		withArguments = withArguments && !strings.HasSuffix(path, "/")
	case '^':
		if !p.wholePattern() {
			return false
		}
	default:
		tagged := p.atTag()
		name := p.word(nameEnds, "")
		alias := isAlias(name) && !tagged && !isOption(name)
		if alias || name == "list" {
			p.noteUse(Command, name)
			return true
		}
		if name != "sudoedit" {
			return p.expected("sudoers/syntax-command", "a command's full path, an alias or ALL")
		}
	}
	return !withArguments || p.arguments()
}

func (p *parser) wholePattern() bool {
	return p.pattern() || p.expected("sudoers/syntax-pattern", `"$" at the end of the pattern`)
}

func (p *parser) arguments() bool {
	if p.peek() == '^' {
		return p.wholePattern()
	}
	// An "=" ends the command only if it stands alone.
	for p.peek() != '\n' {
		probe := p.scanner
		word := probe.word(argumentEnds, `*?[]!^:\,= #`+"\t")
		if word == "" || word == "=" {
			break
		}
		p.scanner = probe
	}
	// Anywhere else sudo takes CRLF for a newline.
	return !strings.HasPrefix(p.rest(), "\r\n") || p.expected("sudoers/syntax-crlf", "no carriage return after a command")
}

// digests passes any list of checksums before a command.
func (p *parser) digests() bool {
	for first := true; ; first = false {
		size := 0
		for _, kind := range [...]struct {
			name string
			size int
		}{{"sha224", 28}, {"sha256", 32}, {"sha384", 48}, {"sha512", 64}} {
			if size == 0 && p.take(kind.name) {
				size = kind.size
			}
		}
		if size == 0 {
			return first
		}
		if !p.take(":") || p.atEnd() {
			return false
		}
		digest := p.word(", \t\r\n!", "")
		hex := len(digest) == 2*size && strings.Trim(digest, "0123456789abcdefABCDEF") == ""
		if !hex && len(strings.TrimRight(digest, "=")) != (4*size+2)/3 {
			return false
		}
		if !p.take(",") {
			return true
		}
	}
}
