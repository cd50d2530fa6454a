package glob

import "strings"

// Match reports whether g matches path, which is absolute and clean.
//
// After a mismatch only the latest ** takes another name: whatever an earlier one could gain by
// taking more, the latest can too. That is what keeps matching polynomial, here and in matchName.
func (g Glob) Match(path string) bool {
	if path == "/" {
		path = ""
	}
	// The last name is the likeliest to differ, and checking it first spares a ** the search.
	if last := len(g) - 1; last >= 0 && g[last] != anyNames {
		slash := strings.LastIndexByte(path, '/')
		if slash < 0 || !matchName(g[last], path[slash+1:]) {
			return false
		}
		g, path = g[:last], path[:slash]
	}

	var retryGlob Glob // what follows the latest **
	var retryPath string
	for {
		if len(g) > 0 && g[0] == anyNames {
			g = g[1:]
			if len(g) == 0 {
				return true
			}
			retryGlob, retryPath = g, path
			continue
		}
		if path == "" {
			return len(g) == 0
		}
		if name, rest := nextName(path); len(g) > 0 && matchName(g[0], name) {
			g, path = g[1:], rest
			continue
		}
		if retryGlob == nil {
			return false
		}
		_, retryPath = nextName(retryPath)
		g, path = retryGlob, retryPath
	}
}

// Reaches reports whether g can match dir, which is not "/", or something below it.
func (g Glob) Reaches(dir string) bool {
	for _, pattern := range g {
		if dir == "" || pattern == anyNames {
			return true
		}
		var name string
		name, dir = nextName(dir)
		if !matchName(pattern, name) {
			return false
		}
	}
	return dir == ""
}

// nextName splits "/a/b" into "a" and "/b".
func nextName(path string) (name, rest string) {
	end := 1
	for end < len(path) && path[end] != '/' {
		end++
	}
	return path[1:end], path[end:]
}

func matchName(pattern, name string) bool {
	// Most patterns are a word or end in one, and most names differ from it within a byte or two.
	for p, n := len(pattern)-1, len(name)-1; p >= 0 && isPlain(pattern[p]); p, n = p-1, n-1 {
		if n < 0 || pattern[p] != name[n] {
			return false
		}
		if p == 0 {
			return n == 0
		}
	}

	var retryPattern, retryName string // what follows the latest *
	for {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			if pattern == "" {
				return true
			}
			retryPattern, retryName = pattern, name
			continue
		}
		if name == "" {
			return pattern == ""
		}
		if pattern != "" {
			c, rest := nextChar(name)
			if matched, after := matchChar(pattern, c); matched {
				pattern, name = after, rest
				continue
			}
		}
		if retryPattern == "" {
			return false
		}
		_, retryName = nextChar(retryName)
		pattern, name = retryPattern, retryName
	}
}

// isPlain reports whether b, if it comes after every wildcard and escape, stands for itself.
func isPlain(b byte) bool {
	return b != '*' && b != '?' && b != ']' && b != '\\'
}

// matchChar reports whether the term that begins pattern matches c, and returns what follows it.
func matchChar(pattern string, c rune) (matched bool, rest string) {
	switch pattern[0] {
	case '?':
		return true, pattern[1:]
	case '[':
		return matchClass(pattern, c)
	}
	literal, rest := nextLiteral(pattern)
	return literal == c, rest
}
