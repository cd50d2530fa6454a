package redact

import "strings"

// scanHash masks a password hash in crypt(3)'s or LDAP's notation.
func (s *scanner) scanHash(i int) int {
	rest := s.line[i:]
	if !isCryptHash(rest) && !isLDAPHash(rest) {
		return 0
	}
	end := i + 1
	for continuesHash(s.line, i, end) {
		end++
	}
	const shortest = 20
	if strings.HasPrefix(rest, "{PLAIN}") { // not encoded, so any length and any byte
		end = until(s.line, end, blank|quote)
	} else if end-i < shortest {
		return 0
	}
	return s.mask(i, end)
}

// continuesHash reports whether the byte at i belongs to the hash that begins at start.
func continuesHash(line string, start, i int) bool {
	switch c := at(line, i); c {
	case '}':
		return line[start] == '{'
	case ',':
		return at(line, i+2) == '=' // argon2's m=1,t=2
	default:
		return is(c, nameByte|encoding)
	}
}

func isCryptHash(text string) bool {
	end := span(text, 1, nameByte)
	if at(text, 0) != '$' || at(text, end) != '$' {
		return false
	}
	id := text[1:end]
	return equalsAnyFold(id, "1", "2a", "2b", "2x", "2y", "5", "6", "7", "y", "gy", "P", "H", "apr1", "md5", "sha1", "scrypt") ||
		hasAnyPrefix(id, "argon2", "pbkdf2")
}

func isLDAPHash(text string) bool {
	end := span(text, 1, upper|digit|joiner)
	return at(text, 0) == '{' && at(text, end) == '}' && is(at(text, end+1), alphanumeric|encoding) &&
		hasAnyPrefix(text[1:], "SHA", "SSHA", "MD5}", "SMD5}", "CRYPT}", "PBKDF2", "ARGON2", "BLF-CRYPT}", "PLAIN}")
}

// scanToken masks a word whose issuer gave it a prefix to be recognised by.
func (s *scanner) scanToken(start, end int) int {
	const shortest = 24
	word := s.line[start:end]
	if len(word) < shortest || !contains(word, digit) {
		return 0
	}
	isJWT := strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") >= 2
	if !isJWT && !hasAnyPrefix(word, "grub.pbkdf2.", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "glrt-",
		"xoxb-", "xoxp-", "xapp-", "sk_live_", "rk_live_", "hvs.", "tskey-", "AIza", "AGE-SECRET-KEY-") {
		return 0
	}
	return s.mask(start, end)
}

// scanURL masks the credentials of a URL whose "://" is at i.
func (s *scanner) scanURL(i int) int {
	if !strings.HasPrefix(s.line[i:], "://") {
		return 0
	}
	start := i + len("://")
	end := start
	for end < len(s.line) && !is(s.line[end], blank) && s.line[end] != '"' && !strings.HasPrefix(s.line[end:], "://") {
		end++
	}
	url := s.line[start:end]
	for _, hook := range [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(url, hook) {
			return s.mask(start+len(hook), span(s.line, start+len(hook), nameByte|encoding))
		}
	}

	authority, _, _ := strings.Cut(url, "/")
	s.urlPath = start + len(authority)
	s.urlEnd = end
	if query := strings.IndexByte(authority, '?'); query >= 0 {
		s.urlPath = start + query
	}
	userEnd := strings.LastIndexByte(authority, '@')
	if _, port, ok := strings.Cut(authority, ":"); userEnd < 0 && ok && url[0] != '[' && !all(port, digit) {
		userEnd = strings.IndexByte(url, '@') // a password with an unescaped slash
	}
	if userEnd < 0 {
		return 0
	}
	user, password, _ := strings.Cut(url[:userEnd], ":")
	noPassword := password == "" || password == "x-oauth-basic"
	switch {
	case noPassword && looksRandom(user):
		return s.mask(start, start+len(user))
	case password == "" || s.syntax.isReference(password):
		return 0
	}
	return s.mask(start+userEnd-len(password), start+userEnd)
}

// scanURLWord masks a token in the path or the query of a URL.
func (s *scanner) scanURLWord(start, end int) int {
	if start < s.urlPath || start >= s.urlEnd {
		return 0
	}
	word := s.line[start:end]
	isParameter := s.equalsAt(end) && strings.IndexByte("?&;", s.line[start-1]) >= 0
	if isParameter && equalsAnyFold(word, "key", "auth", "sig", "signature", "X-Amz-Signature") {
		value := s.line[end+1 : max(end+1, s.urlEnd)]
		if n := strings.IndexAny(value, "&'<"); n >= 0 {
			value = value[:n]
		}
		if !isWord(value) && !s.syntax.isReference(value) {
			return s.mask(end+1, end+1+len(value))
		}
	}
	if namesRevision(s.line[max(start-16, s.urlPath):start]) {
		return 0
	}
	for part := range strings.SplitSeq(word, ".") {
		if isURLToken(part) {
			return s.mask(start, end)
		}
	}
	return 0
}

// namesRevision reports whether the part of a URL before a word makes that word a
// commit or a digest. Those look random, and are public.
func namesRevision(before string) bool {
	return containsAny(before, "/commit/", "/commits/", "/blob/", "/tree/", "sha256:")
}

// isURLToken tells a generated token from the name of a page or a package, which
// has shorter runs between its joiners.
func isURLToken(word string) bool {
	const shortestRun, uuidLength = 12, 36
	if len(word) == uuidLength && strings.Count(word, "-") == 4 && strings.Trim(word, "0123456789abcdefABCDEF-") == "" {
		return true
	}
	for i := 0; i < len(word); i++ {
		end := span(word, i, alphanumeric)
		if end-i >= shortestRun {
			return looksRandom(word)
		}
		i = end
	}
	return false
}

// scanDataSource masks the password in a database address without a scheme, such
// as user:password@tcp(host)/name. Its "@" is at i.
func (s *scanner) scanDataSource(i int) int {
	if !hasAnyPrefix(s.line[i:], "@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@(", "@/") {
		return 0
	}
	account := s.line[max(i-maxJudged, 0):i]
	account = account[strings.LastIndexAny(account, " \t\"'")+1:]
	_, password, _ := strings.Cut(account, ":")
	if password == "" || strings.HasPrefix(password, "//") || s.syntax.isReference(password) {
		return 0
	}
	return s.mask(i-len(password), i)
}
