package record

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"smartconfig/recorder/internal/ration"
	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/systest"
)

// admitted offers n changes, a step apart, to the default allowances. It returns how many get an entry at once.
func admitted(t *testing.T, n int, step time.Duration, change func(i int) entry.Entry) (entries int) {
	t.Helper()
	rules, err := scope.New(scope.Inputs{Homes: []string{"/home/ann"}})
	systest.Must(t, err)
	var ledger ration.Ledger
	for i := range n {
		e, now := change(i), time.Unix(1e9, 0).Add(time.Duration(i)*step)
		payer, limit := DefaultConfig().allowanceOf(rules, e.Path)
		if allowed, _ := ledger.Allow(payer, limit, now); allowed {
			ledger.Charge(payer, cost(rules, &e), limit, now)
			entries++
		}
	}
	return entries
}

func saves(path string, size int64) func(int) entry.Entry {
	return func(int) entry.Entry {
		return entry.Entry{Path: path, What: entry.Changed, State: entry.State{Kind: entry.File, Size: size}}
	}
}

func TestHundredSavesInTenMinutesAreAllAllowed(t *testing.T) {
	for path, size := range map[string]int64{
		"/etc/hosts":                         1 << 20,
		"/home/ann/.ssh/authorized_keys":     64 << 10,
		"/home/ann/.ssh/authorized_keys.d/a": 64 << 10,
		"/var/spool/cron/crontabs/ann":       64 << 10,
	} {
		if got := admitted(t, 100, 6*time.Second, saves(path, size)); got != 100 {
			t.Errorf("%s gets %d entries", path, got)
		}
	}
}

func TestMonthOfEndlessChangesIsBounded(t *testing.T) {
	const days = 30
	value := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	for name, c := range map[string]struct {
		change func(int) entry.Entry
		most   int
	}{
		"a small file": {saves("/etc/noisy", 100), 300 + days*288},
		"a large file": {saves("/etc/noisy", 8<<20), 17 + days*4},
		// Each of these takes over 16 kB of the store.
		"a user's attributes": {func(int) entry.Entry {
			metadata := entry.Metadata{Xattrs: []entry.Xattr{{Name: "user.a", Value: string(value)}}}
			return entry.Entry{Path: "/home/ann/.ssh", What: "attributes", State: entry.State{Kind: entry.Dir, Metadata: metadata}}
		}, (8 + days) * 64},
		"a user's new names": {func(i int) entry.Entry {
			return entry.Entry{Path: fmt.Sprint("/home/ann/.ssh/authorized_keys.d/", i), What: entry.Created}
		}, (8 + days) * 64},
	} {
		if got := admitted(t, days*24*60, time.Minute, c.change); got > c.most || got < days {
			t.Errorf("%s: %d entries, want at most %d", name, got, c.most)
		}
	}
}
