package trial

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

func (f *fixture) wantOmissions(omissions []Omission, want ...string) {
	f.Helper()
	var got []string
	for _, omission := range omissions {
		got = append(got, fmt.Sprint(omission.Path, " ", omission.Reason))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		f.Fatalf("got %+v, want %q", omissions, want)
	}
}

func TestAbortGoesOnWhateverIsBroken(t *testing.T) {
	const spoil = `for pack in %s/objects/*; do head -c 300 /dev/zero | dd of=$pack conv=notrunc status=none; done`
	for name, script := range map[string]string{
		"no etc":          "rm -r etc",
		"broken override": "mkdir etc/smartconfig; echo nonsense >etc/smartconfig/scope",
		"store's objects": fmt.Sprintf(spoil, "var/lib/smartconfig"),
		"store's format":  "echo nonsense >var/lib/smartconfig/format",
		"copy's objects":  fmt.Sprintf(spoil, Dir[1:]+"/copy"),
		"no copy":         "rm -r " + Dir[1:] + "/copy",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			before := f.picture()
			f.arm(Spec{})
			f.sh(change + "; cd ..; " + script)
			f.wantOmissions(f.abort().End.Left)
			f.wantPicture(before)
		})
	}
}

func TestCoverOutlastsAChangeOfScope(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh("echo unrecorded >etc/precious.bak")
	before := f.picture()
	f.arm(Spec{})
	f.sh(change + `; mkdir smartconfig; printf '%s\n' 'include /etc/*.bak' 'exclude /etc/edited' >smartconfig/scope`)
	end := f.abort().End
	f.wantOmissions(end.Left)
	f.wantOmissions(end.Kept, "/etc/smartconfig/scope "+KeepsOut.String())
	f.sh("rm -r etc/smartconfig")
	f.wantPicture(before)
}

func TestAbortDoesWithoutAHeldLease(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	before := f.picture()
	f.arm(Spec{})
	f.sh(change)
	f.with(func(mgr *Manager) {
		holder, err := mgr.Engine.Machine.Lease(store.LeaseOptions{})
		systest.Must(t, err)
		defer holder.Close()
		f.patience = time.Millisecond
		f.abort()
		f.wantPicture(before)
	})
	f.finishDue()
	f.wantEnded(Aborted, before)
	f.wantAbandoned()
}

func TestWatcherStaysUntilABusyStoreIsTold(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.arm(Spec{})
	f.sh(change)
	f.patience = time.Millisecond
	f.with(func(mgr *Manager) {
		holder, err := mgr.Engine.Machine.Lease(store.LeaseOptions{})
		systest.Must(t, err)
		f.abort()
		r, err := ownRecord(mgr.Engine.Machine)
		systest.Must(t, err)
		w := &watch{Manager: mgr}
		if done, err := w.windUp(r); done || err != nil {
			t.Fatalf("with the store busy: done is %v, error %v", done, err)
		}
		holder.Close()
		if done, err := w.windUp(r); !done || !f.woundUp() {
			t.Fatalf("with the store free: done is %v, error %v", done, err)
		}
	})
	f.wantAbandoned()
}

func TestAbortLiftsFlagsAndRemounts(t *testing.T) {
	t.Parallel()
	disk := systest.NewDisk(t, "ext4", 64<<20)
	f := newFixtureIn(t, disk.Dir)
	before := f.picture()
	f.arm(Spec{})
	f.sh(change + "; chattr +i edited extra .")
	systest.Eventually(t, "the disk is read-only", func() bool { return unix.Mount("", disk.Dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, "") == nil })
	f.abort()
	f.wantEnded(Aborted, before)
	f.sh("! lsattr -a etc | grep -e -i-")
}

func TestAbortOnAFullDisk(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	systest.Tmpfs(t, root, 16<<20)
	f := newFixtureIn(t, root)
	before := f.picture()
	f.arm(Spec{})
	f.sh(change + "; cat /dev/zero >../filler || :")
	f.abort()
	f.wantEnded(Aborted, before)
	f.wantAbandoned()
}

func TestAbortPutsBackWhatFits(t *testing.T) {
	t.Parallel()
	root := systest.Root(t, nil)
	systest.Tmpfs(t, root+"/etc", 1<<20)
	f := newFixtureIn(t, root)
	f.sh("seq 60000 >etc/large")
	f.arm(Spec{})
	f.sh("cd etc; rm large; echo new >edited; cat /dev/zero >filler.bak || truncate -s -64K filler.bak")
	f.wantOmissions(f.abort().End.Left, "/etc/large "+Failed.String())
	f.sh("grep old etc/edited")
}

func TestAbortLeavesOtherMountsAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh("mkdir -p boot etc/later")
	boot := f.root + "/boot"
	systest.NeedRoot(t)
	systest.Must(t, unix.Mount("tmpfs", boot, "tmpfs", 0, ""))
	f.sh("mkdir boot/grub; echo menu >boot/grub/grub.cfg")
	f.arm(Spec{})
	systest.Must(t, unix.Unmount(boot, unix.MNT_DETACH))
	systest.Tmpfs(t, f.root+"/etc/later", 1<<20)
	f.sh("echo precious >etc/later/file; echo new >etc/edited")
	f.wantOmissions(f.abort().End.Left, "/boot "+restore.NotMounted.String())
	f.sh("grep old etc/edited; grep precious etc/later/file; rmdir boot")
}

func TestExactPathsComeBackAndNothingElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh("mkdir opt; echo old >opt/conf")
	id := f.arm(Spec{Paths: []string{"/etc", "/etc/passwd", "/etc/extra", "/etc/tree", "/opt/conf", "/opt/new"}, Exact: true, Kind: "seed", Note: "web1"}).ID
	f.sh(change + "; echo new | tee ../opt/conf ../opt/new")
	f.with(func(mgr *Manager) {
		if _, err := mgr.Conclude(id, `test ! -e "$SC_ROOT/opt/new"`); !errors.Is(err, ErrVerifyFailed) {
			t.Fatalf("got %v", err)
		}
	})
	f.sh("test $(wc -l <etc/passwd) = 1; test ! -e etc/extra; rmdir etc/tree; grep new etc/edited; grep old opt/conf; test ! -e opt/new")
	if got := f.latest(); got.ID != id || got.Kind != "seed" || got.Note != "web1" || got.End.By != "tester" || got.End.Cause != VerifyFailed {
		t.Fatalf("got %+v", got)
	}
}

func TestCloneHasNoTrial(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.arm(Spec{})
	f.sh(change + "; echo 2 >machine-id")
	changed := f.picture()
	f.with(func(mgr *Manager) {
		if _, err := mgr.Abort("", Asked); !errors.Is(err, ErrNone) {
			t.Fatalf("got %v", err)
		}
	})
	f.wantEnded(Dropped, changed)
}

func TestNoStoredCommandRunsUnderARoot(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.arm(Spec{})
	// As if the disk came from a machine on which the trial was armed.
	f.with(func(mgr *Manager) {
		systest.Must(t, mgr.withRecord(0, func(c *claim, r *record) error {
			command := store.Text("touch " + f.root + "/ran")
			r.Home, r.Commands, r.HasReload, r.HasVerify = "/nowhere", Commands{Reload: command, Verify: command}, true, true
			return c.save(r)
		}))
		if _, err := mgr.Commit("", true); !errors.Is(err, ErrNoCommand) {
			t.Fatalf("got %v", err)
		}
	})
	end := f.abort().End
	if _, err := os.Stat(f.root + "/ran"); err == nil || end.Reload.Ran || end.Reload.Failure == "" || !f.woundUp() {
		t.Fatalf("got %+v", end)
	}
}

// The connection is the arming process, which is gone when the deadline comes.
func TestDeadlineReturnsContentAndGroupAndReloads(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	f := newFixture(t)
	f.sh("chown 0:42 etc/edited; chmod 640 etc/edited")
	before := f.picture()
	f.arm(Spec{Timeout: time.Hour, Commands: Commands{Reload: `cat "$SC_ROOT/etc/edited" >"$SC_ROOT/reloaded"`}})
	f.sh("rm etc/edited; echo new >etc/edited")
	f.with(func(mgr *Manager) {
		systest.Must(t, mgr.withRecord(time.Minute, func(c *claim, r *record) error {
			r.Due = uptime()
			return c.save(r)
		}))
	})
	systest.Eventually(t, "the watcher has ended the trial", f.woundUp)
	f.wantEnded(Aborted, before)
	if f.sh("grep old reloaded"); f.latest().End.Cause != TimedOut {
		t.Fatalf("got %+v", f.latest())
	}
}
