package restore_test

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/systest"
)

// withoutExchange returns a root on a FUSE filesystem that, like NFS, takes no flag to rename.
func withoutExchange(t *testing.T) string {
	t.Helper()
	systest.NeedRoot(t)
	systest.NeedTools(t, "bindfs")
	source, root := systest.Root(t, nil), t.TempDir()
	output, err := exec.Command("bindfs", "-o", "attr_timeout=0,entry_timeout=0", source, root).CombinedOutput()
	if err != nil {
		systest.Lacking(t, "FUSE: "+string(output))
	}
	t.Cleanup(func() { _ = unix.Unmount(root, unix.MNT_DETACH) })
	systest.Shell(t, root, "touch a b")
	err = unix.Renameat2(unix.AT_FDCWD, root+"/a", unix.AT_FDCWD, root+"/b", unix.RENAME_EXCHANGE)
	if !errors.Is(err, unix.EINVAL) {
		t.Skipf("this bindfs can exchange names: %v", err)
	}
	systest.Tmpfs(t, root+"/var", 32<<20)
	return root
}

func TestEditInMidRestoreIsKeptWhereNamesCannotBeExchanged(t *testing.T) {
	for _, edit := range []string{"echo late >etc/f", "echo late >etc/g; mv etc/g etc/f"} {
		f := newFixtureIn(t, withoutExchange(t), "echo one >etc/f")
		one := f.newest("/etc/f")
		f.change("echo two >etc/f")
		f.once(restore.Staged, edit)
		outcome := f.restore(restore.Entry(one), plainly)
		f.expectOutput("cat etc/f; ls -A etc", "one\nf")
		f.restore(f.undoOf(outcome.Set), plainly)
		f.expectOutput("cat etc/f", "late")
	}
}

func TestEveryKindOfChangeGoesBackWhereNamesCannotBeExchanged(t *testing.T) {
	baseline, change := mixedChange(1)
	f := newFixtureIn(t, withoutExchange(t), baseline)
	point, before := f.point(), takePicture(t, f.root+"/etc")
	f.change(change)
	f.restore(restore.At(point, nil), plainly)
	if lines := takePicture(t, f.root+"/etc").differences(before); len(lines) > 0 {
		t.Errorf("paths differ: %v", lines)
	}
}

// newMountedHosts returns a machine whose /etc/hosts is a mount of its /source.
func newMountedHosts(t *testing.T) *fixture {
	t.Helper()
	systest.NeedRoot(t)
	root := systest.Root(t, map[string]string{"etc/hosts": "", "source": "127.0.0.1 localhost\n"})
	err := unix.Mount(root+"/source", root+"/etc/hosts", "", unix.MS_BIND, "")
	if err != nil {
		systest.Lacking(t, "the right to mount: "+err.Error())
	}
	t.Cleanup(func() { _ = unix.Unmount(root+"/etc/hosts", unix.MNT_DETACH) })
	return newFixtureIn(t, root, "")
}

func TestBindMountedFileIsRestoredThroughItsMount(t *testing.T) {
	f := newMountedHosts(t)
	point, before := f.point(), f.picture()
	f.change("echo 'a line that is longer than the old one' >etc/hosts; chmod 600 etc/hosts")
	f.once(restore.Staged, "echo late >etc/hosts")
	outcome := f.restore(restore.At(point, nil), plainly)
	f.expect(before)
	f.expectRecorded()
	f.restore(f.undoOf(outcome.Set), plainly)
	f.expectOutput("cat source; stat -c %a source", "late\n600")

	f.change(privateKey + " >>etc/hosts")
	sum := f.sumOf("/source")
	outcome = f.restore(restore.At(point, []string{"/etc/hosts"}), plainly)
	f.expectShelved(outcome.Displaced, "/etc/hosts", sum)
	f.expectOutput("cat source", "127.0.0.1 localhost")
}

func TestFileThatIsMountedReadOnlyIsRefusedEvenByADryRun(t *testing.T) {
	f := newMountedHosts(t)
	good := f.newest("/etc/hosts")
	f.change("echo bad >source; mount -o remount,bind,ro " + f.root + "/etc/hosts")
	f.refused(restore.Entry(good), restore.Options{DryRun: true}, "mounted read-only")
}

func TestLowerDirectoryOfAnOverlayIsRemovedOrReplaced(t *testing.T) {
	for _, baseline := range []string{"", "echo file >etc/d"} {
		lower := newFixture(t, baseline)
		point, before := lower.point(), lower.picture()
		lower.change("rm -f etc/d; mkdir -p etc/d/e; chmod 750 etc/d/e; echo 1 >etc/d/a; echo 2 >etc/d/e/b; ln -s a etc/d/l")
		changed := lower.picture()
		f := &fixture{T: t, root: systest.Overlay(t, lower.root)}
		if os.Rename(f.root+"/etc/d", f.root+"/etc/moved") == nil {
			t.Skip("this kernel's overlayfs renames lower directories")
		}
		outcome := f.restore(restore.At(point, nil), plainly)
		f.expect(before)
		f.restore(f.undoOf(outcome.Set), plainly)
		f.expect(changed)
	}
}
