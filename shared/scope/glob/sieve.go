package glob

import (
	"slices"
	"strings"
)

// SieveSize is the number of globs that one Sieve covers.
const SieveSize = 64

// A sieve looks at the few bytes of a path that tell rules apart best: the start of its first
// name, both ends of its second (the "ssh" of /etc/ssh/x), and both ends of its last.
const (
	firstStart = iota
	secondStart
	secondEnd
	lastStart
	lastEnd
	probes
)

// buckets is the number of classes that bytes fall into. It gives each letter its own.
const buckets = 32

// A Sieve rules out most of 64 globs in five loads. For each probe and bucket it holds the set of
// globs that allow such a byte there. It never rules out a glob that matches.
type Sieve [probes][buckets]uint64

// A Key holds a path's byte for each probe.
type Key uint64

func (k Key) bucket(probe int) Key { return k >> (8 * probe) % buckets }

func keyPart(probe int, b byte) Key { return Key(b) << (8 * probe) }

// KeyOf returns the key of an absolute, clean path.
func KeyOf(path string) Key {
	if len(path) < 2 || path[len(path)-1] == '/' {
		return 0
	}
	last := path[strings.LastIndexByte(path, '/')+1:]
	k := keyPart(firstStart, path[1]) | keyPart(lastStart, last[0]) | keyPart(lastEnd, last[len(last)-1])
	if _, rest := nextName(path); rest != "" {
		second, _ := nextName(rest)
		k |= keyPart(secondStart, rest[1]) | keyPart(secondEnd, rest[len(second)])
	}
	return k
}

// Candidates returns, as bits, the globs that may match a path with this key.
func (s *Sieve) Candidates(k Key) uint64 {
	return s[firstStart][k.bucket(firstStart)] &
		s[secondStart][k.bucket(secondStart)] & s[secondEnd][k.bucket(secondEnd)] &
		s[lastStart][k.bucket(lastStart)] & s[lastEnd][k.bucket(lastEnd)]
}

// Add enters g as the glob with the given bit number.
func (s *Sieve) Add(bit int, g Glob) {
	required := [probes]int{anyByte, anyByte, anyByte, anyByte, anyByte}
	if len(g) >= 2 && !slices.Contains(g[:2], anyNames) {
		required[secondStart], required[secondEnd] = requiredEnds(g[1])
	}
	if len(g) >= 1 {
		required[firstStart], _ = requiredEnds(g[0])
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
