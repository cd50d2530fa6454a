package upkeep_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// rewriteAttribute records n versions of a path that differ in 4 kB of an attribute. It returns their ids.
func (f *fixture) rewriteAttribute(path string, n int) (points []entry.ID) {
	f.Helper()
	w, err := f.Lease(store.LeaseOptions{})
	systest.Must(f, err)
	defer w.Close()
	random, value := rand.NewChaCha8([32]byte{}), make([]byte, 4000)
	for range n {
		_, _ = random.Read(value)
		reading := storetest.File(path, "key")
		reading.Xattrs = []entry.Xattr{{Name: "user.noise", Value: string(value)}}
		_, err := storetest.Append(w, store.Batch{}, reading)
		systest.Must(f, err)
		points = append(points, w.Last())
	}
	return points
}

func TestUsersAttributesCostNoOtherPathItsHistory(t *testing.T) {
	const bound = 1_000_000
	for name, tagged := range map[string]bool{"untagged": false, "with a tag at each version": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "")
			f.churn("/etc/large", 8, 100_000)
			f.churn("/home/bob/.ssh/authorized_keys", 5, 500)
			points := f.rewriteAttribute("/home/ann/.ssh/rc", 100)
			if !tagged {
				points = nil
			}
			if size := f.prune(within(bound, points...)); size > bound {
				t.Errorf("the store takes %d bytes", size)
			}
			f.expect("/etc/large", strings.Repeat("F", 8))
			f.expect("/home/bob/.ssh/authorized_keys", "FFFFF")
		})
	}
}

func TestSystemsNoiseCostsAQuietUserNothing(t *testing.T) {
	f := newFixture(t, "")
	f.churn("/var/spool/cron/crontabs/bob", 5, 500)
	f.churn("/etc/noisy", 10, 100_000)
	f.prune(within(500_000))
	f.expect("/var/spool/cron/crontabs/bob", "FFFFF")
	f.expect("/etc/noisy", "ffffffFFFF")
}

const annsHome = "echo ann:x:1000:1000::/home/ann:/bin/sh >etc/passwd; mkdir -p home/ann/.ssh; "

func TestUsersCopyDoesNotSaveASystemSecretFromAPurge(t *testing.T) {
	f := newFixture(t, "")
	f.record(annsHome + "echo password=one >etc/a; cp etc/a home/ann/.ssh/rc")
	f.record("echo password=new >etc/a")
	plan := f.planPurge("/etc/a", 0)
	systest.Must(t, plan.Apply(entry.Author{}, options))
	f.record("echo >>etc/passwd")
	f.expect("/etc/a", "#FF")
	f.expect("/home/ann/.ssh/rc", "##")
	if len(plan.Holders) > 0 {
		t.Errorf("holders: %v", plan.Holders)
	}
}

func TestPurgeOfAUsersPathTakesNothingFromTheSystem(t *testing.T) {
	f := newFixture(t, "")
	f.record(annsHome + "echo old >etc/a; cp etc/a home/ann/.ssh/rc")
	f.record("echo new >etc/a; echo password=one >home/ann/.ssh/rc")
	f.record("echo harmless >home/ann/.ssh/rc")
	plan := f.purge("/home/ann/.ssh/rc", 0, "password=one")
	f.expect("/etc/a", "FF")
	if len(plan.Sharers) != 1 || plan.Sharers[0] != "/etc/a" {
		t.Errorf("sharers: %v", plan.Sharers)
	}
}

func TestAttributesAreNotUnderestimated(t *testing.T) {
	f := newFixture(t, "")
	f.rewriteAttribute("/home/ann/.ssh/rc", 100)
	bounds := within(1_000_000)
	expected := f.planPrune(bounds).Expected
	if size := f.prune(bounds); size > expected || size < expected/2 {
		t.Errorf("the store takes %d bytes, and was expected to take %d", size, expected)
	}
}
