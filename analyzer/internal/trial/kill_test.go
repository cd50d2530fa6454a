package trial

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/systest"
)

// playVictim dies at a step, counting those of the restore engine too.
func (f *fixture) playVictim(role, step string) (err error) {
	left, _ := strconv.Atoi(step)
	var mu sync.Mutex
	pass := func() {
		mu.Lock()
		defer mu.Unlock()
		if left--; left < 0 {
			_ = unix.Kill(os.Getpid(), unix.SIGKILL)
			select {}
		}
	}
	f.with(func(mgr *Manager) {
		mgr.Checkpoint, mgr.Engine.Checkpoint = func(Step) { pass() }, func(restore.Phase) { pass() }
		switch role {
		case "try":
			_, _, err = mgr.Arm(Spec{Timeout: time.Hour})
		case "commit":
			_, err = mgr.Commit("", true)
		case "abort":
			_, err = mgr.Abort("", Asked)
		case "finish":
			err = mgr.FinishDue()
		}
	})
	return err
}

// killedAt reports false if the role has fewer steps than that, and ran to its end.
func (f *fixture) killedAt(role string, step int) bool {
	f.Helper()
	output, err := exec.Command(os.Args[0], role, f.root, strconv.Itoa(step)).CombinedOutput()
	if err != nil && !strings.Contains(err.Error(), "killed") {
		f.Fatalf("%s, step %d: %v: %s", role, step, err, output)
	}
	return err != nil
}

// everyStep calls walk for each step until it reports that there was none left.
func everyStep(t *testing.T, least int, walk func(f *fixture, step int) (killed bool)) {
	t.Helper()
	t.Parallel()
	f, step := newFixture(t), 0
	for ; walk(f, step); step++ {
	}
	if step < least {
		t.Fatalf("only %d steps were walked", step)
	}
}

func (f *fixture) wantEnded(state State, picture string) {
	f.Helper()
	if t := f.latest(); t.State != state || !f.woundUp() || t.End.Troubled() {
		f.Fatalf("want it %s and wound up, got %+v", state, t)
	}
	f.wantPicture(picture)
}

func TestKilledTryLeavesAWholeTrialOrNone(t *testing.T) {
	everyStep(t, 5, func(f *fixture, step int) bool {
		before := f.picture()
		killed := f.killedAt("try", step)
		f.with(func(mgr *Manager) {
			err := mgr.CheckNone()
			if _, open := errors.AsType[*OpenError](err); !open {
				systest.Must(f, err)
			} else if current, _ := Current(mgr.Engine.Machine); !current.Watched {
				f.Fatalf("step %d: nothing holds the deadline", step)
			}
		})
		if f.latest().State == Open {
			f.sh(change)
			f.abort()
			f.wantEnded(Aborted, before)
		} else if !f.woundUp() {
			f.Fatalf("step %d left debris", step)
		}
		return killed
	})
}

func TestKilledCommitIsFinished(t *testing.T) {
	everyStep(t, 3, func(f *fixture, step int) bool {
		f.arm(Spec{})
		f.sh("echo more >>etc/edited")
		changed := f.picture()
		killed := f.killedAt("commit", step)
		f.finishDue()
		f.wantEnded(Committed, changed)
		return killed
	})
}

func TestKilledAbortIsFinished(t *testing.T) {
	everyStep(t, 12, func(f *fixture, step int) bool {
		before := f.picture()
		f.arm(Spec{})
		f.sh(smallChange)
		killed := f.killedAt("abort", step)
		f.finishDue()
		f.wantEnded(Aborted, before)
		f.wantAbandoned()
		return killed
	})
}

const (
	// smallChange leaves the engine few steps: its own tests walk those of every kind of change.
	smallChange = "echo new | tee etc/edited etc/created"
	hideStore   = "mv var var.away"
	showStore   = "mv var.away var"
)

func TestKilledAbortIsFinishedWithoutTheStore(t *testing.T) {
	everyStep(t, 10, func(f *fixture, step int) bool {
		before := f.picture()
		f.arm(Spec{})
		f.sh(smallChange + "; " + hideStore)
		killed := f.killedAt("abort", step)
		f.finishDue()
		f.wantPicture(before)
		f.sh(showStore)
		f.killedAt("finish", step%4) // while history is being told
		f.finishDue()
		f.wantEnded(Aborted, before)
		f.wantAbandoned()
		return killed
	})
}

func TestPowerCutAfterArming(t *testing.T) {
	t.Parallel()
	disk := systest.NewDisk(t, "ext4", 64<<20)
	f := newFixtureIn(t, disk.Dir)
	f.sh("sync -f .")
	before := f.picture()
	f.arm(Spec{})
	disk.CutPower(t)
	disk.Reboot(t)
	f.sh("rm -rf etc/edited etc/tree")
	f.abort()
	disk.CutPower(t)
	disk.Reboot(t)
	f.finishDue()
	if got := f.latest(); got.State != Aborted {
		t.Fatalf("got %+v", got)
	}
	f.wantPicture(before)
}

func TestCommitAndAbortHaveOneWinner(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for range 6 {
		before := f.picture()
		id := f.arm(Spec{}).ID
		f.sh("echo more >>etc/edited")
		changed := f.picture()
		var (
			race                sync.WaitGroup
			commitErr, abortErr error
		)
		race.Go(func() { f.with(func(mgr *Manager) { _, commitErr = mgr.Commit(id, false) }) })
		race.Go(func() { f.with(func(mgr *Manager) { _, abortErr = mgr.Abort(id, Asked) }) })
		race.Wait()
		switch {
		case commitErr == nil && errors.As(abortErr, new(*EndedError)):
			f.wantEnded(Committed, changed)
		case abortErr == nil && errors.As(commitErr, new(*EndedError)):
			f.wantEnded(Aborted, before)
		default:
			t.Fatalf("commit: %v; abort: %v", commitErr, abortErr)
		}
	}
}
