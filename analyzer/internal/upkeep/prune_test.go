package upkeep_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func within(size int64, protected ...entry.ID) upkeep.Bounds {
	return upkeep.Bounds{MaxSize: size, Protect: func(*store.View) ([]entry.ID, error) { return protected, nil }}
}

func (f *fixture) planPrune(bounds upkeep.Bounds) *upkeep.Prune {
	f.Helper()
	plan, err := upkeep.PlanPrune(f.view(), bounds, nil)
	systest.Must(f, err)
	return plan
}

// prune returns the store's size afterwards.
func (f *fixture) prune(bounds upkeep.Bounds) int64 {
	f.Helper()
	systest.Must(f, f.planPrune(bounds).Apply(options))
	storetest.Sound(f, f.Home)
	v := f.view()
	defer v.Close()
	return v.Size()
}

func TestNoisiestPathGivesUpItsOldestContentFirst(t *testing.T) {
	f := newFixture(t, "")
	f.churn("/etc/quiet", 5, 1000)
	f.churn("/etc/noisy", 10, 100_000)
	if !f.planPrune(within(upkeep.DefaultMaxSize)).Idle() {
		t.Error("a store within its size has something to lose")
	}
	if size := f.prune(within(500_000)); size > 500_000 {
		t.Errorf("the store takes %d bytes", size)
	}
	f.expect("/etc/quiet", "FFFFF")
	f.expect("/etc/noisy", "ffffffFFFF")
}

func TestNoisyPathsEntriesGoBeforeAQuietPathsContent(t *testing.T) {
	f := newFixture(t, "")
	f.churn("/etc/quiet", 3, 100)
	f.churn("/etc/noisy", 150, 10)
	plan := f.planPrune(within(15_000))
	if len(plan.Losses) != 1 || plan.Losses[0].Entries == 0 || plan.Losses[0].Entries+plan.Losses[0].Contents != 149 {
		t.Fatalf("losses: %+v", plan.Losses)
	}
	systest.Must(t, plan.Apply(options))
	f.expect("/etc/noisy", "_"+strings.Repeat("f", plan.Losses[0].Contents)+"F")
}

func TestWhatMustStayOutlivesAnyBound(t *testing.T) {
	f := newFixture(t, "")
	f.record("mkdir etc/wireguard; echo key1 >etc/wireguard/wg0.conf; echo 1 >etc/fstab; echo a1 >etc/a; echo gone >etc/deleted")
	tagged := f.record("echo a2 >etc/a; echo 2 >etc/fstab; rm etc/deleted")
	f.record("echo a3 >etc/a; echo 3 >etc/fstab; echo key2 >etc/wireguard/wg0.conf; echo n1 >etc/new")
	f.record("echo a4 >etc/a; echo 4 >etc/fstab; echo key3 >etc/wireguard/wg0.conf; echo n2 >etc/new")
	f.prune(within(1, tagged))
	f.expect("/etc/a", "_F_F")
	f.expect("/etc/fstab", "fFfF")
	f.expect("/etc/deleted", "_x")
	f.expect("/etc/new", "x_F")

	f.record("echo key2 >etc/copy-of-an-old-key")
	f.expect("/etc/copy-of-an-old-key", "x#")

	outcome, err := f.engine().Run(restore.At(tagged, []string{"/etc/a", "/etc/new"}), restore.Options{})
	if got := systest.Shell(t, f.root, "cat etc/a; test ! -e etc/new"); err != nil || len(outcome.Leftovers) > 0 || got != "a2\n" {
		t.Errorf("restore to the protected point: %q, %+v, %v", got, outcome, err)
	}
}

func (f *fixture) engine() *restore.Engine {
	return &restore.Engine{Machine: f.Machine, By: func() entry.Author { return entry.Author{} }}
}

func TestRestoreIntoAGapLeavesThatPathAndRestoresTheOthers(t *testing.T) {
	f := newFixture(t, "")
	first := f.record("echo a1 >etc/a; echo b1 >etc/b")
	inGap := f.record("echo a2 >etc/a")
	f.record("echo a3 >etc/a; echo b3 >etc/b")
	f.prune(within(1, first))
	outcome, err := f.engine().Run(restore.At(inGap, nil), restore.Options{})
	systest.Must(t, err)
	if got := systest.Shell(t, f.root, "cat etc/a etc/b"); got != "a3\nb1\n" || len(outcome.Leftovers) != 1 || outcome.Leftovers[0].Reason != restore.NotKept {
		t.Errorf("the disk has %q, with %+v left over", got, outcome.Leftovers)
	}
}

func TestAgeKeepsTheStateAtTheCutoff(t *testing.T) {
	f := newFixture(t, "")
	f.churn("/etc/a", 10, 10)
	bounds := within(upkeep.DefaultMaxSize)
	bounds.Cutoff = time.Now().Add(-60 * time.Hour)
	f.prune(bounds)
	f.expect("/etc/a", "_FFFF")
}

func TestContentStaysWhileAnotherVersionNeedsIt(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo shared >etc/fstab; echo shared >etc/b")
	f.record("echo later >etc/fstab")
	f.prune(within(1))
	f.expect("/etc/fstab", "FF")
}

func TestPruneStandsBackFromANewTagAndAnUnfinishedRestore(t *testing.T) {
	f := newFixture(t, "")
	first := f.record("echo a1 >etc/a")
	f.record("echo a2 >etc/a")
	var points []entry.ID
	plan := f.planPrune(upkeep.Bounds{MaxSize: 1, Protect: func(*store.View) ([]entry.ID, error) { return points, nil }})
	points = []entry.ID{first}
	if err := plan.Apply(options); !errors.Is(err, store.ErrOvertaken) {
		t.Errorf("with a new tag: %v", err)
	}

	engine, done := f.engine(), make(chan struct{})
	engine.Checkpoint = func(phase restore.Phase) {
		if phase == restore.Journaled {
			runtime.Goexit()
		}
	}
	go func() {
		defer close(done)
		_, _ = engine.Run(restore.At(first, nil), restore.Options{})
	}()
	<-done
	if err := f.planPrune(within(1)).Apply(options); !errors.Is(err, upkeep.ErrInterrupted) {
		t.Errorf("with a journal: %v", err)
	}
	f.expect("/etc/a", "FFF")
}

func TestPruneFreesAFullDiskWithLessRoomThanItKeeps(t *testing.T) {
	disk := t.TempDir()
	systest.Tmpfs(t, disk, 256<<20)
	f := newFixture(t, disk+"/home")
	f.churn("/etc/noisy", 12, 4<<20)
	systest.Shell(t, disk, "cat /dev/zero >filler || true")
	if size := f.prune(within(38 << 20)); size > 38<<20 {
		t.Errorf("the store takes %d bytes", size)
	}
	f.expect("/etc/noisy", "ffffFFFFFFFF")
	systest.Must(t, os.WriteFile(disk+"/proof", make([]byte, 15<<20), 0o600))
}
