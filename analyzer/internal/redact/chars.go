package redact

import "strings"

// A class is a set of bytes.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	joiner // joins the parts of a name
	blank
	quote
	encoding // the punctuation of base64 and of crypt(3) hashes
	other

	letter       = lower | upper
	alphanumeric = letter | digit
	nameByte     = alphanumeric | joiner
)

func is(c byte, set class) bool { return classes[c]&set != 0 }

var classes = func() (table [256]class) {
	table = [256]class{
		'_': joiner, '-': joiner, '.': joiner,
		' ': blank, '\t': blank,
		'"': quote, '\'': quote,
		'+': encoding, '/': encoding, '=': encoding, '$': encoding,
	}
	for c := range table {
		switch {
		case 'a' <= c && c <= 'z':
			table[c] = lower
		case 'A' <= c && c <= 'Z':
			table[c] = upper
		case '0' <= c && c <= '9':
			table[c] = digit
		default:
			table[c] |= other
		}
	}
	return table
}()

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// span returns the end of the run of bytes in set that starts at i.
func span(s string, i int, set class) int {
	for i < len(s) && is(s[i], set) {
		i++
	}
	return i
}

// until returns the position of the first byte in set from i on, or len(s).
func until(s string, i int, set class) int {
	for i < len(s) && !is(s[i], set) {
		i++
	}
	return i
}

func all(s string, set class) bool { return span(s, 0, set) == len(s) }

func contains(s string, set class) bool { return until(s, 0, set) < len(s) }

// skipWords returns the start of the word that is n words on from i.
func skipWords(s string, i, n int) int {
	for i = span(s, i, blank); n > 0; n-- {
		if is(at(s, i), quote) {
			i = closingQuote(s, i+1, s[i:i+1])
		}
		i = span(s, until(s, i, blank), blank)
	}
	return i
}

// closingQuote returns where the quoted text that starts at i ends, or len(s).
// It reads past a quote that is escaped or doubled.
func closingQuote(s string, i int, closer string) int {
	for ; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], `'\''`) && closer == "'":
			i += 3
		case strings.HasPrefix(s[i:], closer):
			if len(closer) > 1 || at(s, i+1) != s[i] {
				return i
			}
			i++
		case s[i] == '\\':
			i++
		}
	}
	return len(s)
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, p := range prefixes {
		if strings.HasPrefix(s, p) {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

func equalsAnyFold(s string, words ...string) bool {
	for _, w := range words {
		if len(s) == len(w) && strings.EqualFold(s, w) {
			return true
		}
	}
	return false
}
