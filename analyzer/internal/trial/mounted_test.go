package trial

import (
	"errors"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/systest"
)

// newMountedFixture returns a machine whose /etc/mounted is a bind mount of its /source.
func newMountedFixture(t *testing.T) *fixture {
	t.Helper()
	systest.NeedRoot(t)
	f := newFixture(t)
	f.sh("echo good >source; : >etc/mounted")
	err := unix.Mount(f.root+"/source", f.root+"/etc/mounted", "", unix.MS_BIND, "")
	if err != nil {
		systest.Lacking(t, "the right to mount: "+err.Error())
	}
	t.Cleanup(func() { _ = unix.Unmount(f.root+"/etc/mounted", unix.MNT_DETACH) })
	return f
}

func TestAbortRevertsABindMountedFile(t *testing.T) {
	f := newMountedFixture(t)
	f.arm(Spec{Paths: []string{"/etc/mounted"}})
	f.sh("echo bad >etc/mounted")
	f.wantOmissions(f.abort().End.Left)
	f.sh("grep -x good source")
}

func TestTrialOfAFileThatIsMountedReadOnlyIsRefused(t *testing.T) {
	f := newMountedFixture(t)
	f.sh("mount -o remount,bind,ro " + f.root + "/etc/mounted")
	f.with(func(mgr *Manager) {
		_, _, err := mgr.Arm(Spec{Paths: []string{"/etc/mounted"}, Timeout: time.Hour})
		left, _ := errors.AsType[restore.Leftover](err)
		if left.Reason != restore.MountedReadOnly {
			t.Errorf("got %v", err)
		}
	})
}
