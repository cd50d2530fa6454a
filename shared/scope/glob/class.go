package glob

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// classWidth checks the class that begins text, and returns its length.
func classWidth(text string) (int, error) {
	members, _ := openClass(text)
	if strings.HasPrefix(members, "]") {
		return 0, errors.New(`a class is empty; write \] for a bracket`)
	}
	for members != "" && members[0] != ']' {
		if strings.HasPrefix(members, "[:") {
			return 0, errors.New("named classes are not supported; write a range such as [0-9]")
		}
		var lo, hi rune
		lo, hi, members = nextRange(members)
		switch {
		case lo == '/' || hi == '/':
			return 0, errors.New(`"[" is not closed within its name`)
		case lo > hi:
			return 0, errors.New("a range runs backwards")
		}
	}
	if members == "" {
		return 0, errors.New(`"[" is never closed`)
	}
	return len(text) - len(members) + 1, nil
}

// matchClass reports whether the well-formed class that begins pattern holds c, and returns
// what follows the class.
func matchClass(pattern string, c rune) (matched bool, rest string) {
	members, negated := openClass(pattern)
	for members[0] != ']' {
		var lo, hi rune
		lo, hi, members = nextRange(members)
		if lo <= c && c <= hi {
			matched = true
		}
	}
	return matched != negated, members[1:]
}

// openClass skips the bracket that begins text, and any sign of negation.
func openClass(text string) (members string, negated bool) {
	if strings.HasPrefix(text, "[^") || strings.HasPrefix(text, "[!") {
		return text[2:], true
	}
	return text[1:], false
}

// nextRange takes one member off a class. A dash that comes first or last is itself.
func nextRange(members string) (lo, hi rune, rest string) {
	lo, rest = nextLiteral(members)
	if len(rest) < 2 || rest[0] != '-' || rest[1] == ']' {
		return lo, lo, rest
	}
	hi, rest = nextLiteral(rest[1:])
	return lo, hi, rest
}

// nextLiteral takes one character, which may be escaped, off a pattern.
func nextLiteral(pattern string) (rune, string) {
	if pattern[0] == '\\' && len(pattern) > 1 {
		pattern = pattern[1:]
	}
	return nextChar(pattern)
}

// nextChar takes one character off s. Bytes that are not UTF-8 become surrogates, which no
// valid sequence decodes to, so that each equals only itself.
func nextChar(s string) (rune, string) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), s[1:]
	}
	c, width := utf8.DecodeRuneInString(s)
	if width == 1 {
		c = 0xDC00 + rune(s[0])
	}
	return c, s[width:]
}
