package ration_test

import (
	"slices"
	"testing"
	"time"

	"smartconfig/recorder/internal/ration"
)

var (
	limit = ration.Limit{Burst: 20, Interval: 5 * time.Minute, BurstBytes: 32 << 20, DailyBytes: 32 << 20}
	start = time.Unix(1e9, 0)
)

// rewrite changes a file at each step of a period, as the recorder would see it.
// It returns when entries were made, and how many warnings were given.
func rewrite(l *ration.Ledger, from time.Time, size int64, step, period time.Duration) (entries []time.Duration, warnings int) {
	for elapsed := time.Duration(0); elapsed < period; elapsed += step {
		now := from.Add(elapsed)
		if l.Release(now); l.Holds("/etc/noisy") {
			continue
		}
		allowed, first := l.Allow("/etc/noisy", limit, now)
		if allowed {
			l.Charge("/etc/noisy", size, limit, now)
			entries = append(entries, elapsed)
		}
		if first {
			warnings++
		}
		l.Tidy(now)
	}
	return entries, warnings
}

func TestBurstThenOneEntryAnInterval(t *testing.T) {
	var l ration.Ledger
	entries, warnings := rewrite(&l, start, 100, time.Second, 16*time.Minute)
	if len(entries) != 23 || entries[19] != 19*time.Second || !slices.Equal(entries[20:], []time.Duration{5 * time.Minute, 10 * time.Minute, 15 * time.Minute}) {
		t.Errorf("entries at %v", entries)
	}
	if next, ok := l.Next(); warnings != 1 || !ok || next.Sub(start) != 20*time.Minute || !slices.Equal(l.Held(), []string{"/etc/noisy"}) {
		t.Errorf("%d warnings; %q held for %v", warnings, l.Held(), next.Sub(start))
	}
	if entries, warnings = rewrite(&l, start.Add(3*time.Hour), 100, time.Second, time.Minute); len(entries) != 20 || warnings != 1 {
		t.Errorf("after a rest: %d entries and %d warnings", len(entries), warnings)
	}
}

func TestLargeFileRewrittenForAMonthStaysWithinItsBytes(t *testing.T) {
	const size, days = 5_000_000, 30
	var l ration.Ledger
	entries, warnings := rewrite(&l, start, size, time.Minute, days*24*time.Hour)
	if stored := int64(len(entries)) * size; stored < days*limit.DailyBytes || stored > (days+1)*limit.DailyBytes+size || warnings != 1 {
		t.Errorf("stored %d MiB, with %d warnings", stored>>20, warnings)
	}
	if allowed, _ := l.Allow("/etc/fstab", limit, start.Add(days*24*time.Hour)); !allowed {
		t.Error("another path paid for it")
	}
}
