package record

import (
	"slices"
	"time"
)

// reach is how much a rescan reads.
type reach int

const (
	wholeScope reach = iota
	// userRoots is all that a user can bring about, and has a spacing of its own.
	userRoots
)

// cause is why a rescan is owed, in words for the journal.
type cause string

// The causes, besides those of a watch.Miss.
const (
	atStart   cause = "start"
	periodic  cause = "periodic"
	onRequest cause = "asked for"
	newRules  cause = "the scope changed"
)

// schedule says when rescans run. It does no I/O and reads no clock.
type schedule struct {
	config    Config
	unwatched bool // some directory has no watch
	causes    [2][]cause
	ended     [2]time.Time
}

// request merges a cause into the next rescan.
func (s *schedule) request(r reach, causes ...cause) {
	for _, c := range causes {
		if !slices.Contains(s.causes[r], c) {
			s.causes[r] = append(s.causes[r], c)
		}
	}
}

// next returns the rescan that comes first, and when.
func (s *schedule) next() (reach, time.Time) {
	wait := s.config.RescanEvery
	if s.unwatched {
		wait = s.config.UnwatchedRescanEvery
	}
	if len(s.causes[wholeScope]) > 0 {
		wait = s.config.RescanSpacing
	}
	whole := s.ended[wholeScope].Add(wait)
	users := s.ended[userRoots].Add(s.config.RescanSpacing)
	if len(s.causes[userRoots]) > 0 && users.Before(whole) {
		return userRoots, users
	}
	return wholeScope, whole
}

// owed returns the one rescan, if any, that would meet every request.
func (s *schedule) owed() (reach, bool) {
	for _, r := range []reach{wholeScope, userRoots} {
		if len(s.causes[r]) > 0 {
			return r, true
		}
	}
	return wholeScope, false
}

// begin returns the causes that a rescan meets. Later requests call for another.
func (s *schedule) begin(r reach) []cause {
	s.request(r, s.causes[userRoots]...)
	causes := s.causes[r]
	s.causes[r], s.causes[userRoots] = nil, nil
	return causes
}

// end notes that a rescan was completed.
func (s *schedule) end(r reach, now time.Time) { s.ended[r], s.ended[userRoots] = now, now }
