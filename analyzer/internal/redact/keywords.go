package redact

import "strings"

// A program is a command that takes a secret after a one-letter flag.
type program struct {
	flag     string
	attached bool // only as -pSECRET: "-p word" means something else
	after    byte // if set, the secret is what follows this byte in user:secret
}

func programNamed(word string) (program, bool) {
	switch word {
	case "mysql", "mysqldump", "mysqladmin", "mysqlcheck", "mariadb", "mariadb-dump", "mariadb-admin":
		return program{flag: "-p", attached: true}, true
	case "sshpass", "useradd", "usermod", "mongo", "mongosh", "mongodump":
		return program{flag: "-p"}, true
	case "redis-cli":
		return program{flag: "-a"}, true
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldappasswd":
		return program{flag: "-w"}, true
	case "snmpget", "snmpset", "snmpwalk":
		return program{flag: "-c"}, true
	case "ipmitool", "mosquitto_pub", "mosquitto_sub":
		return program{flag: "-P"}, true
	case "curl":
		return program{flag: "-u", after: ':'}, true
	case "lftp":
		return program{flag: "-u", after: ','}, true
	case "smbclient":
		return program{flag: "-U", after: '%'}, true
	}
	return program{}, false
}

// scanKeyword handles the words that put a secret at some distance from them.
func (s *scanner) scanKeyword(start, end int) int {
	word := s.line[start:end]
	if word == "-----BEGIN" {
		return s.scanPrivateKey(end)
	}
	if word[0] == '-' {
		return s.scanFlag(start, end)
	}
	if equalsAnyFold(word, "Bearer", "Basic", "Token", "Digest", "Negotiate", "ApiKey") {
		if next := s.scanCredentials(start, end); next > 0 {
			return next
		}
	}
	if s.equalsAt(end) && equalsAnyFold(word, "user", "username") {
		return s.scanMountUser(end + 1)
	}
	if word == "chpasswd" && start == s.first && s.line[end:] == ":" && !s.comment {
		s.block = block{kind: accounts, indent: s.first}
	}
	if at(s.line, end) == ':' {
		return s.scanPrefixed(word, end+1)
	}
	if s.equalsAt(end) && start == s.first {
		return s.scanAssignment(word, end+1)
	}
	if !is(at(s.line, end), blank) {
		return 0
	}
	if p, ok := programNamed(word); ok {
		s.program = p
	}
	midComment := s.comment && start != s.first
	if !midComment && equalsAnyFold(word, "login", "user", "username", "neighbor", "connect") {
		s.afterUser = skipWords(s.line, end, 1)
	}
	if start == s.first {
		return s.scanDirective(word, end)
	}
	return 0
}

// scanAssignment handles a line's first word, where a value at i is a secret although its name does not say so.
func (s *scanner) scanAssignment(word string, i int) int {
	switch word {
	case "KEY", "KEY1", "KEY2", "KEY3", "KEY4": // an ifcfg file's WEP keys, as text or in hex
		const shortestHex = 10
		value := s.valueAt(i).text
		isHex := len(value) >= shortestHex && strings.Trim(value, "0123456789abcdefABCDEF") == ""
		if isHex || strings.HasPrefix(value, "s:") {
			return s.maskArgument(i, 0)
		}
	case "SetCredential": // systemd's name:value
		return s.maskAfter(i, ":")
	}
	return 0
}

// scanMountUser masks the password in CIFS's user=name%password.
func (s *scanner) scanMountUser(i int) int {
	end := span(s.line[:min(i+maxJudged, len(s.line))], i, nameByte|encoding)
	if end == i || at(s.line, end) != '%' || !hasAnyPrefix(s.line, "//", "#//", "# //") {
		return 0
	}
	return s.mask(end+1, s.wordEnd(end+1))
}

func (s *scanner) scanFlag(start, end int) int {
	p := s.program
	word := s.line[start:end]
	if word == "--user" && p.after != 0 {
		p.flag = word
	}
	if p.flag == "" || !strings.HasPrefix(word, p.flag) {
		return 0
	}
	from := start + len(p.flag)
	if !p.attached {
		from = span(s.line, from, blank)
	}
	s.program = program{} // in "sshpass -p x ssh -p 22", the second is a port
	return s.maskArgument(from, p.after)
}

// maskArgument masks the word at i or, if after is set, what follows it there.
func (s *scanner) maskArgument(i int, after byte) int {
	v := s.valueAt(i)
	if after != 0 {
		user, secret, _ := strings.Cut(v.text, string(after))
		v.start += len(user) + 1
		v.text = secret
	}
	if v.text == "" || s.syntax.isReference(v.text) {
		return 0
	}
	if s.comment && !v.last && isWord(v.text) { // part of a sentence
		return 0
	}
	if v.quote != "" {
		return s.mask(v.start, closingQuote(s.line, v.start, v.quote)) + len(v.quote)
	}
	return s.mask(v.start, s.wordEnd(v.start))
}

// scanCredentials masks what follows the scheme in an Authorization header.
func (s *scanner) scanCredentials(start, end int) int {
	from := span(s.line, end, blank)
	if from == end {
		return 0
	}
	header := strings.TrimRight(s.line[max(start-32, 0):start], "\"'\\ \t:=>,")
	token := s.line[from:span(s.line, from, nameByte|encoding)]
	if token == "" || token[0] == '$' {
		return 0
	}
	inHeader := name(header).endsIn("authorization")
	if !inHeader && !equalsAnyFold(s.line[start:end], "Bearer") {
		return 0
	}
	mayBeProse := s.comment || !inHeader
	if mayBeProse && isWord(token) {
		return 0
	}
	return s.mask(from, from+len(token))
}
