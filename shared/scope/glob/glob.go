// Package glob matches absolute paths against the globs of the scope language.
//
//	?      one character of a name, a leading dot included
//	*      any number of characters of a name
//	**     as a whole name: any number of names, so /a/** matches /a too
//	[a-p]  one of these characters; [^x] and [!x] are any other
//	{a,b}  either part; parts may be empty or hold slashes and stars, but not braces
//	\x     x itself
//
// A character is a UTF-8 sequence, or else a single byte. Every malformed glob is refused by
// Expand or Compile, so matching cannot fail. It allocates nothing, and takes at worst the
// product of the glob's length and the path's.
package glob

import (
	"errors"
	"strings"
)

// A Glob is a well-formed pattern for each name of a path, from the top down.
type Glob []string

// anyNames is the element of a Glob that stands for zero or more names.
const anyNames = "**"

// Compile checks one of the alternatives that Expand returned, and splits it into names.
// As in a path, empty and "." names mean nothing.
func Compile(text string) (Glob, error) {
	var g Glob
	start := 0
	for i := 0; i <= len(text); {
		if i < len(text) && text[i] != '/' {
			width, err := termWidth(text[i:])
			if err != nil {
				return nil, err
			}
			i += width
			continue
		}
		switch name := text[start:i]; name {
		case "", ".":
		case "..":
			return nil, errors.New(`".." is not allowed; write the path in full`)
		default:
			g = append(g, name)
		}
		i++
		start = i
	}
	return g, nil
}

// Literal returns the only path that g matches, if it has no wildcard.
func (g Glob) Literal() (path string, ok bool) {
	var b strings.Builder
	for _, name := range g {
		b.WriteByte('/')
		for i := 0; i < len(name); i++ {
			switch name[i] {
			case '*', '?', '[':
				return "", false
			case '\\':
				i++
			}
			b.WriteByte(name[i])
		}
	}
	if b.Len() == 0 {
		return "/", true
	}
	return b.String(), true
}

// Beneath returns the glob that matches what g does and everything below that.
func (g Glob) Beneath() Glob {
	return append(g[:len(g):len(g)], anyNames)
}

// termWidth checks the escape, class or plain byte that begins text, and returns its length.
func termWidth(text string) (int, error) {
	switch text[0] {
	case '[':
		return classWidth(text)
	case '\\':
		if len(text) == 1 || text[1] == '/' {
			return 0, errors.New("a backslash has nothing to escape")
		}
		return 2, nil
	}
	return 1, nil
}
