// Package ration bounds what one path that changes without end can add to
// history. A change over the limit is not dropped: its path is held, and handed
// back when it may have an entry again.
//
// It does no I/O and reads no clock.
package ration

import (
	"maps"
	"slices"
	"time"

	"smartconfig/recorder/internal/instant"
)

const day = 24 * time.Hour

// Limit is one path's allowance. Unused allowance builds up again, to at most
// Burst entries and BurstBytes.
type Limit struct {
	// Burst is how many entries may come at once.
	Burst int
	// Interval earns one more.
	Interval time.Duration
	// BurstBytes is how many bytes may come at once. It may be overdrawn by one commit.
	BurstBytes int64
	// DailyBytes is what a day earns.
	DailyBytes int64
}

// earning returns how long it takes to earn some bytes.
func (l Limit) earning(bytes int64) time.Duration {
	return time.Duration(float64(day) * float64(bytes) / float64(l.DailyBytes))
}

// account keeps what a path has used as the times at which that will be paid off.
type account struct {
	entries, bytes time.Time
	warned         bool
}

// Ledger keeps the paths' accounts. The zero Ledger is ready for use.
type Ledger struct {
	accounts map[string]account
	held     map[string]time.Time // until when
}

// Allow reports whether path may have an entry now, and holds it if not. first
// is set at the first refusal since the path's allowance was last whole.
func (l *Ledger) Allow(path string, limit Limit, now time.Time) (allowed, first bool) {
	a := l.accounts[path]
	entriesAllow := a.entries.Add(-time.Duration(limit.Burst-1) * limit.Interval)
	bytesAllow := a.bytes.Add(-limit.earning(limit.BurstBytes))
	until := instant.Latest(entriesAllow, bytesAllow)
	if !until.After(now) {
		return true, false
	}
	if l.held == nil {
		l.held = map[string]time.Time{}
	}
	first = !a.warned
	a.warned = true
	l.accounts[path] = a
	l.held[path] = until
	return false, first
}

// Charge counts an entry that stored size bytes.
func (l *Ledger) Charge(path string, size int64, limit Limit, now time.Time) {
	if l.accounts == nil {
		l.accounts = map[string]account{}
	}
	a := l.accounts[path]
	if a.paidOff(now.Add(-limit.Interval)) {
		a.warned = false
	}
	a.entries = instant.Latest(a.entries, now).Add(limit.Interval)
	a.bytes = instant.Latest(a.bytes, now).Add(limit.earning(size))
	l.accounts[path] = a
}

func (a account) paidOff(now time.Time) bool { return a.entries.Before(now) && a.bytes.Before(now) }

// Holds reports whether path is held.
func (l *Ledger) Holds(path string) bool {
	_, held := l.held[path]
	return held
}

// Held returns the held paths, sorted.
func (l *Ledger) Held() []string { return slices.Sorted(maps.Keys(l.held)) }

// Next returns when the next held path is due.
func (l *Ledger) Next() (next time.Time, ok bool) {
	for _, until := range l.held {
		if !ok || until.Before(next) {
			next, ok = until, true
		}
	}
	return next, ok
}

// Release returns the held paths that are due, and holds them no longer.
func (l *Ledger) Release(now time.Time) []string {
	var due []string
	for path, until := range l.held {
		if !until.After(now) {
			delete(l.held, path)
			due = append(due, path)
		}
	}
	return due
}

// Tidy forgets the accounts that are paid off, and gives their memory back.
func (l *Ledger) Tidy(now time.Time) {
	open := map[string]account{}
	for path, a := range l.accounts {
		if !a.paidOff(now) {
			open[path] = a
		}
	}
	l.accounts = open
}
