package rules

import (
	"math"
	"math/bits"

	"smartconfig/shared/scope/glob"
)

// A Subject is a path as rules see it.
type Subject struct {
	Path      string
	BelowHome string // "/.ssh/x" for a path in a login ~/.ssh, else ""
	IsDir     bool
}

// noRule sorts after the position of every rule.
const noRule = math.MaxInt32

// First returns the earliest rule that matches subject in t, which is one of s's tables, or nil.
func (s *Set) First(t *Table, subject Subject) *Rule {
	first := t.Absolute.first(subject.Path, subject.IsDir)
	if subject.BelowHome != "" {
		first = min(first, t.Login.first(subject.BelowHome, subject.IsDir))
	}
	if first == noRule {
		return nil
	}
	return &s.Rules[first]
}

func (x *Index) first(path string, isDir bool) int32 {
	if len(x.Patterns) == 0 {
		return noRule
	}
	key := glob.KeyOf(path)
	for i := range x.Sieves {
		for left := x.Sieves[i].Candidates(key); left != 0; left &= left - 1 {
			p := &x.Patterns[i*glob.SieveSize+bits.TrailingZeros64(left)]
			kindFits := isDir || !p.DirOnly
			if kindFits && p.Glob.Match(path) {
				return p.Rule
			}
		}
	}
	return noRule
}

func (x *Index) add(p Pattern) {
	bit := len(x.Patterns) % glob.SieveSize
	if bit == 0 {
		x.Sieves = append(x.Sieves, glob.Sieve{})
	}
	x.Sieves[len(x.Sieves)-1].Add(bit, p.Glob)
	x.Patterns = append(x.Patterns, p)
}
