package glob

import (
	"slices"
	"strings"
)

// SieveSize is the number of globs that one Sieve covers.
const SieveSize = 64

// A sieve looks at the four bytes of a path that tell rules apart best: both ends of its second
// name (the "ssh" of /etc/ssh/x), and both ends of its last name.
const (
	secondStart = iota
	secondEnd
	lastStart
	lastEnd
	probes
)

// buckets is the number of classes that bytes fall into. It gives each letter its own.
const buckets = 32

// A Sieve rules out most of 64 globs in four loads. For each probe and bucket it holds the set of
// globs that allow such a byte there. It never rules out a glob that matches.
type Sieve [probes][buckets]uint64

// A Key is a path's bucket at each probe.
type Key struct{ secondStart, secondEnd, lastStart, lastEnd uint8 }

// KeyOf returns the key of an absolute, clean path.
func KeyOf(path string) Key {
	var k Key
	if len(path) < 2 {
		return k
	}
	if _, rest := nextName(path); rest != "" {
		second, _ := nextName(rest)
		k.secondStart, k.secondEnd = endsOf(second)
	}
	k.lastStart, k.lastEnd = endsOf(path[strings.LastIndexByte(path, '/')+1:])
	return k
}

func endsOf(name string) (start, end uint8) {
	if name == "" {
		return 0, 0
	}
	return name[0], name[len(name)-1]
}

// Candidates returns, as bits, the globs that may match a path with this key.
func (s *Sieve) Candidates(k Key) uint64 {
	return s[secondStart][k.secondStart%buckets] & s[secondEnd][k.secondEnd%buckets] &
		s[lastStart][k.lastStart%buckets] & s[lastEnd][k.lastEnd%buckets]
}

// Add enters g as the glob with the given bit number.
func (s *Sieve) Add(bit int, g Glob) {
	required := [probes]int{anyByte, anyByte, anyByte, anyByte}
	if len(g) >= 2 && !slices.Contains(g[:2], anyNames) {
		required[secondStart], required[secondEnd] = requiredEnds(g[1])
	}
	if len(g) >= 1 {
		required[lastStart], required[lastEnd] = requiredEnds(g[len(g)-1])
	}
	for probe, b := range required {
		for bucket := range buckets {
			if b == anyByte || b%buckets == bucket {
				s[probe][bucket] |= 1 << bit
			}
		}
	}
}

const anyByte = -1

// requiredEnds returns the bytes that every name matching pattern starts and ends with, or anyByte.
func requiredEnds(pattern string) (start, end int) {
	for i := 0; i < len(pattern); {
		width, _ := termWidth(pattern[i:]) // Compile has checked it
		switch pattern[i] {
		case '*', '?', '[':
			end = anyByte
		default:
			end = int(pattern[i+width-1])
		}
		if i == 0 {
			start = end
		}
		i += width
	}
	return start, end
}
