package record

import (
	"slices"
	"testing"
	"time"
)

func TestRescansAreSpacedAndMerged(t *testing.T) {
	s, now := schedule{config: DefaultConfig()}, time.Unix(1e9, 0)
	expect := func(want reach, after time.Duration) {
		t.Helper()
		if got, at := s.next(); got != want || at.Sub(now) != after {
			t.Errorf("next is %v after %v, want %v after %v", got, at.Sub(now), want, after)
		}
	}
	s.end(wholeScope, now)
	expect(wholeScope, time.Hour)
	s.unwatched = true
	expect(wholeScope, time.Minute)
	s.request(userRoots, "flood")
	expect(userRoots, 10*time.Second)

	// A user's rescans do not put off the system's.
	s.begin(userRoots)
	s.end(userRoots, now.Add(9*time.Second))
	s.request(userRoots, "flood")
	s.request(wholeScope, onRequest, newRules, onRequest)
	expect(wholeScope, 10*time.Second)

	if got := s.begin(wholeScope); !slices.Equal(got, []cause{onRequest, newRules, "flood"}) {
		t.Errorf("the rescan meets %q", got)
	}
	if _, owed := s.owed(); owed {
		t.Error("another is owed")
	}
}
