package redact

import "strings"

// scanDirective handles a line's first word, where a column holds the secret.
func (s *scanner) scanDirective(word string, end int) int {
	column := func(n int) int { return skipWords(s.line, end, n) }
	switch {
	case equalsAnyFold(word, "rocommunity", "rwcommunity", "rocommunity6", "rwcommunity6", "trapcommunity"):
		return s.maskArgument(column(0), 0)
	case equalsAnyFold(word, "trapsink", "trap2sink", "informsink", "authcommunity", "incominguser", "outgoinguser", "BasicAuth"):
		return s.maskArgument(column(1), 0)
	case equalsAnyFold(word, "com2sec", "com2sec6"):
		if strings.HasPrefix(s.line[column(0):], "-Cn") {
			return s.maskArgument(column(4), 0)
		}
		return s.maskArgument(column(2), 0)
	case equalsAnyFold(word, "createUser"):
		if hash := s.line[column(1):]; !s.comment || hasAnyPrefix(hash, "SHA", "MD5") {
			return s.mask(column(2), len(s.line))
		}
	case word == "trapsess", word == "usmUser":
		return s.maskAfter(end, " -c ", " -A ", " -X ", " 0x")
	case word == "MONITOR" && is(at(s.line, column(1)), digit): // NUT
		return s.maskArgument(column(3), 0)
	case word == "CERTIDENT" && !s.comment:
		return s.maskArgument(column(1), 0)
	case isFRRCommand(word) && s.syntax == config:
		return s.maskAfter(end, " md5 ", " clear ", " authentication-key ", " authentication string ", " nhrp authentication ", " password ")
	case word == "sentinel" && strings.HasPrefix(s.line[column(0):], "auth-pass "): // Redis
		return s.maskArgument(column(2), 0)
	case equalsAnyFold(word, "socks4", "socks5", "http") && isPort(s.line, column(1)): // ProxyChains
		return s.maskArgument(column(3), 0)
	case equalsAnyFold(word, "upstream") && strings.Contains(s.line, "@"): // Tinyproxy
		return s.maskLogin(column(1))
	case word == "users": // 3proxy
		return s.maskAfter(end, ":CL:", ":CR:", ":NT:")
	case word == "cache_peer" && strings.Contains(s.line, " login="): // Squid
		return s.maskArgument(strings.Index(s.line, " login=")+1, ':')
	case word == "stats" && strings.HasPrefix(s.line[column(0):], "auth "): // HAProxy
		return s.maskArgument(column(1), ':')
	case word == "tcp-check" && strings.HasPrefix(s.line[column(0):], "send"): // HAProxy
		return s.scanSentLogin(column(1))
	case word == "user" && strings.Contains(s.line, " >") && s.syntax == config: // a Redis ACL
		return s.maskArgument(strings.Index(s.line, " >")+2, 0)
	case word == "password" && !s.comment && column(1) < len(s.line) && column(2) == len(s.line):
		return s.scanTwoWordPassword(column(0), column(1))
	}
	return 0
}

// scanSentLogin masks the arguments of a login command that a health check sends, as
// in AUTH\ password. The text to be sent starts at i.
func (s *scanner) scanSentLogin(i int) int {
	start := span(s.line, i, quote)
	end := span(s.line, start, letter)
	if !equalsAnyFold(s.line[start:end], "AUTH", "PASS") || !hasAnyPrefix(s.line[end:], `\ `, " ") {
		return 0
	}
	from := until(s.line, end, blank) + 1
	if s.syntax.isReference(s.line[from:]) {
		return 0
	}
	return s.mask(from, len(s.line))
}

func isPort(line string, i int) bool {
	end := span(line, i, digit)
	return end > i && is(at(line, end), blank)
}

// maskLogin masks the password in the word at i, if that is user:password@host.
func (s *scanner) maskLogin(i int) int {
	word := s.line[i:until(s.line, i, blank)]
	colon, host := strings.IndexByte(word, ':'), strings.LastIndexByte(word, '@')
	if colon < 0 || host < colon {
		return 0
	}
	return s.mask(i+colon+1, i+host)
}

// scanPrefixed handles a word that says what the fields after it are. They start at i.
func (s *scanner) scanPrefixed(word string, i int) int {
	fields := s.line[:min(i+maxJudged, len(s.line))][i:]
	fields = fields[:until(fields, 0, blank)]
	switch {
	case word == "iscsi" && strings.Contains(fields, "@"): // dracut's root=iscsi:user:password@host
		return s.maskLogin(i)
	case word == "ommysql" || word == "ompgsql": // rsyslog's host,database,user,password
		if parts := strings.SplitN(fields, ",", 4); len(parts) == 4 {
			return s.maskArgument(i+len(fields)-len(parts[3]), 0)
		}
	}
	return 0
}

func isFRRCommand(word string) bool {
	return word == "ip" || word == "ipv6" || word == "isis" || word == "enable"
}

// maskAfter masks what follows the earliest of the markers, from i on.
func (s *scanner) maskAfter(i int, markers ...string) int {
	start := len(s.line)
	for _, m := range markers {
		if j := strings.Index(s.line[i:], m); j >= 0 {
			start = min(start, i+j+len(m))
		}
	}
	if start == len(s.line) {
		return 0
	}
	isSentence := s.comment && isWord(s.line[start:until(s.line, start, blank)]) && contains(s.line[start:], blank)
	if isSentence {
		return 0
	}
	return s.mask(start, len(s.line))
}

// scanTwoWordPassword handles "password A B", which is a rule to PAM, a user and
// a password to GRUB, and a password with a blank in it to most others.
func (s *scanner) scanTwoWordPassword(first, second int) int {
	word := s.line[first:until(s.line, first, blank)]
	switch {
	case !all(word, nameByte), strings.ContainsAny(s.line[second:second+1], "=#"):
		return 0
	case equalsAnyFold(word, "required", "requisite", "sufficient", "optional", "include", "substack"),
		strings.HasPrefix(s.line[second:], "pam_"): // with its control misspelt
		return 0
	case s.syntax == script:
		return s.maskArgument(second, 0)
	}
	return s.mask(first, len(s.line))
}
