package replica_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func (f *fixture) expectState(want replica.State) replica.Verdict {
	f.Helper()
	return f.expectStateIn(replica.Circumstances{Now: time.Now()}, want)
}

func (f *fixture) expectStateIn(c replica.Circumstances, want replica.State) replica.Verdict {
	f.Helper()
	c.Destination = f.far
	verdicts, err := replica.Judge(storetest.Read(f, f.Home), c)
	if len(verdicts) != 1 || verdicts[0].State != want || (err != nil) != (want == replica.Unknown) {
		f.Fatalf("want %s, got %+v, %v", want, verdicts, err)
	}
	return verdicts[0]
}

// pushAsTheUnitDoes makes no full check unless one is due.
func (f *fixture) pushAsTheUnitDoes() replica.Pushed {
	f.Helper()
	pushed, err := f.tryPush(replica.PushOptions{Unattended: true})
	systest.Must(f, err)
	return pushed
}

func (f *fixture) purge(path string) {
	f.Helper()
	plan, err := upkeep.PlanPurge(f.Machine, storetest.Read(f, f.Home), path, 0, nil)
	systest.Must(f, err)
	systest.Must(f, plan.Apply(entry.Author{}, upkeep.Options{}))
}

func TestUpToDateNeedsEverythingSentAndARecentCheck(t *testing.T) {
	f := newFixture(t)
	f.expectState(replica.Empty)
	f.push()
	f.expectState(replica.UpToDate)
	f.expectStateIn(replica.Circumstances{Now: time.Now().Add(49 * time.Hour)}, replica.Stale)
	f.expectStateIn(replica.Circumstances{Now: time.Now(), Stopped: true}, replica.Stopped)

	_, err := storetest.TryRecord(f.Home, store.Batch{Facts: store.With(history.Tag{Name: "tag", Point: 1}.Put())})
	systest.Must(t, err)
	f.expectState(replica.Behind)
	f.push()
	f.expectState(replica.UpToDate)

	systest.Shell(t, f.Home.Dir, "truncate -s 20 replicas/*.json")
	f.expectState(replica.Unknown)
}

func TestFullCheckFindsAnyPieceThatIsNotAsItWasPushed(t *testing.T) {
	f := newFixture(t)
	for i := range 4 {
		f.record(fmt.Sprintf("echo %d >etc/b", i))
		f.push()
	}
	f.push()
	for script, number := range map[string]uint64{
		"truncate -s -1 $1": 1,
		"echo >>$2":         2,
		"printf x | dd of=$3 conv=notrunc status=none": 3,
	} {
		systest.Shell(t, f.far, "cp -a web1 sound; cd web1/*/*; set -- *; "+script)
		if _, err := f.tryPush(replica.PushOptions{}); !errors.Is(err, replica.ErrIncomplete) {
			t.Errorf("%s: got %v", script, err)
		}
		if v := f.expectState(replica.Incomplete); v.Lost != number {
			t.Errorf("%s: piece %d is blamed", script, v.Lost)
		}
		systest.Shell(t, f.far, "rm -r web1; mv sound web1")
		f.pushAsTheUnitDoes()
		f.expectState(replica.UpToDate)
	}
}

func TestOlderCopyOfTheStoreIsToldWhatTheReplicaHasBeyondIt(t *testing.T) {
	const (
		whole   = "rm -r smartconfig; mv old smartconfig"
		inPlace = "mv smartconfig/replicas kept; rm -r smartconfig; cp -a old smartconfig; rm -r smartconfig/replicas; mv kept smartconfig/replicas"
	)
	for name, c := range map[string]struct {
		putBack, change string
		newChain        bool
	}{
		"with its cursor":                  {whole, ":", false},
		"with its cursor, and going on":    {whole, "echo other >etc/a; touch etc/c etc/d etc/e", false},
		"from before a new chain":          {whole, ":", true},
		"as a snapshot of the disk":        {inPlace + "; cp old/replicas/* smartconfig/replicas", "echo other >etc/a", false},
		"without its cursor":               {inPlace, ":", false},
		"without its cursor, and going on": {inPlace, "echo other >etc/a; touch etc/c etc/d etc/e", false},
		"with no cursor at all":            {whole + "; rm -r smartconfig/replicas", ":", false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.push()
			copied := f.record(":")
			f.push()
			systest.Shell(t, f.root+"/var/lib", "cp -a --sparse=always smartconfig old")
			f.record("echo 1 >etc/a")
			_, err := f.tryPush(replica.PushOptions{Afresh: c.newChain})
			systest.Must(t, err)
			last := f.record("echo 2 >etc/a")
			want := replica.Lead{First: copied + 1, Last: last, Head: f.push().Head.ID}

			systest.Shell(t, f.root+"/var/lib", c.putBack)
			if c.change != ":" {
				f.record(c.change)
			}
			if pushed := f.pushAsTheUnitDoes(); pushed.Ahead != want || !pushed.FoundAhead {
				t.Errorf("got %+v, want %+v", pushed.Ahead, want)
			}
			f.record("echo later >etc/a")
			head := f.push().Head
			if v := f.expectState(replica.Ahead); v.Ahead != want {
				t.Errorf("later: got %+v, want %+v", v.Ahead, want)
			}
			f.expectCopy(f.pull(replica.Source{Head: head.ID.Short()}))
			if got := f.pull(replica.Source{Head: want.Head.Short()}).Last(); got != last {
				t.Errorf("the history that was ahead ends at %v", got)
			}

			_, err = f.tryPush(replica.PushOptions{Afresh: true})
			systest.Must(t, err)
			f.push()
			f.expectState(replica.UpToDate)
		})
	}
}

func TestCopyOfAStoreIsNotUpToDateUntilItHasLooked(t *testing.T) {
	f := newFixture(t)
	f.push()
	copied := f.clone()
	copied.expectState(replica.Stale)
	if pushed := copied.pushAsTheUnitDoes(); pushed.Began {
		t.Errorf("a chain was begun, %s", pushed.Why)
	}
	copied.expectState(replica.UpToDate)
}

func TestPulledStoreHonoursAPurge(t *testing.T) {
	for name, pruned := range map[string]bool{"of a kept version": false, "of a version that only the replica has": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			leaked := f.record("echo password=old >etc/b")
			f.record("echo password=new >etc/b")
			f.push()
			if pruned {
				f.prune(leaked)
				f.push()
			}
			f.purge("/etc/b")
			f.expectState(replica.Behind)
			f.pushAsTheUnitDoes()

			home, err := f.tryPull(replica.Source{})
			systest.Must(t, err)
			if left := storetest.Traces(t, home, "password=old\n"); len(left) > 0 {
				t.Errorf("the password is in %v", left)
			}
			f.expectCopy(storetest.Read(t, home))
			for _, f.Home = range []store.Home{f.Home, home} {
				f.record("echo more >>etc/a")
				if pushed := f.push(); pushed.Began {
					t.Errorf("another chain was begun, %s", pushed.Why)
				}
			}
		})
	}
}

func TestPurgeOfWhatWasNeverPushedKeepsTheChain(t *testing.T) {
	f := newFixture(t)
	f.push()
	f.record("echo password=old >etc/b")
	f.record("echo password=new >etc/b")
	f.purge("/etc/b")
	for range 2 {
		if pushed := f.push(); pushed.Began {
			t.Errorf("a chain was begun, %s", pushed.Why)
		}
		f.record("echo more >>etc/a")
	}
}
