package restore_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/systest"
)

func (f *fixture) mountFlags(dir string) int64 {
	f.Helper()
	var st unix.Statfs_t
	systest.Must(f, unix.Statfs(dir, &st))
	return st.Flags
}

// The tests that remount are not parallel: a child process that another test is
// starting would briefly share their descriptors, and keep the mount busy.

func TestReadOnlyRootIsNamedAndRemountPutsItBack(t *testing.T) {
	disk := systest.NewDisk(t, "ext4", 32<<20)
	systest.Tmpfs(t, disk.Dir+"/var", 16<<20)
	f := newFixtureIn(t, disk.Dir, "echo good >etc/fstab")
	good := f.newest("/etc/fstab")
	f.change("echo bad >etc/fstab")
	f.sh("mount -o remount,ro,nosuid,noatime " + disk.Dir + "; mount -o remount,bind,ro,nodev " + disk.Dir + "/var")
	flags := []int64{f.mountFlags(disk.Dir), f.mountFlags(disk.Dir + "/var")}

	_, err := f.try(restore.Entry(good), plainly)
	blocked, ok := errors.AsType[*restore.ReadOnlyError](err)
	if !ok || len(blocked.Mounts) != 2 ||
		!slices.Equal(blocked.Mounts[0].Command(), []string{"mount", "-o", "remount,rw", disk.Dir}) ||
		!slices.Equal(blocked.Mounts[1].Command(), []string{"mount", "-o", "remount,bind,rw", disk.Dir + "/var"}) {
		t.Fatalf("got %#v", err)
	}
	if plan := f.restore(restore.Entry(good), restore.Options{DryRun: true}); len(plan.Steps) != 1 {
		t.Errorf("dry run: %v", plan.Steps)
	}
	f.expectOutput("cat etc/fstab", "bad")

	f.restore(restore.Entry(good), restore.Options{Remount: true})
	f.expectOutput("cat etc/fstab", "good")
	if now := []int64{f.mountFlags(disk.Dir), f.mountFlags(disk.Dir + "/var")}; !slices.Equal(now, flags) {
		t.Errorf("mount flags are %x, were %x", now, flags)
	}
}

func TestFullDiskIsRestoredFromTheReserve(t *testing.T) {
	small := systest.Root(t, nil)
	systest.Tmpfs(t, small, 8<<20)
	for _, root := range []string{small, systest.NewDisk(t, "ext4", 16<<20).Dir} {
		f := newFixtureIn(t, root, "seq 10000 >etc/fstab")
		good := f.newest("/etc/fstab")
		f.sh("echo bad >etc/fstab")
		systest.NewHog(t, root, systest.Blocks).Fill(t)
		outcome := f.restore(restore.Entry(good), plainly)
		f.expectOutput("wc -l <etc/fstab", "10000")
		f.restore(f.undoOf(outcome.Set), plainly)
		f.expectOutput("cat etc/fstab", "bad")
	}
}

func TestFullBootOfAHundredMegabytesIsRestoredFromASmallReserve(t *testing.T) {
	for _, fstype := range []string{"ext4", "ext2"} {
		t.Run(fstype, func(t *testing.T) {
			root := systest.Root(t, nil)
			systest.Bind(t, systest.NewDisk(t, fstype, 100<<20).Dir, root+"/boot")
			hog := systest.NewHog(t, root+"/boot", systest.Blocks)
			f := newFixtureIn(t, root, "mkdir boot/grub; seq 10000 >boot/grub/grub.cfg")
			good := f.newest("/boot/grub/grub.cfg")
			f.expectOutput("du -sm boot/.smartconfig-reserve | cut -f1", "3")
			f.sh("echo bad >boot/grub/grub.cfg")
			hog.Fill(t)
			f.restore(restore.Entry(good), plainly)
			f.expectOutput("wc -l <boot/grub/grub.cfg", "10000")
		})
	}
}

func TestReserveIsKeptOnlyWhereItIsNeededAndSafe(t *testing.T) {
	root := systest.Root(t, nil)
	for _, point := range []string{"boot", "boot/efi", "etc/app", "home", "srv/bob", "users/carol", "var/spool"} {
		systest.Tmpfs(t, root+"/"+point, 8<<20)
		systest.Shell(t, root, "chmod 755 "+point)
	}
	f := newFixtureIn(t, root, `
		printf '%s:x:1000:1000::%s:/bin/sh\n' alice /home/alice bob /srv/bob carol /users/carol >etc/passwd
		for home in home/alice srv/bob users/carol; do mkdir -p $home/.ssh; echo '# none' >$home/.ssh/authorized_keys; done
		chown 1000 srv/bob; chmod 777 users
		mkdir -p boot/efi/loader; echo 'timeout 3' >boot/efi/loader/loader.conf; echo 1 >etc/app/app.conf`)
	for _, home := range []string{"/srv/bob", "/users/carol"} {
		if f.newest(home+"/.ssh/authorized_keys").ID == 0 {
			t.Fatalf("nothing in %s is recorded", home)
		}
	}
	f.expectOutput("find . -name .smartconfig-reserve | sort", "./boot/efi/.smartconfig-reserve\n./home/.smartconfig-reserve")
}

func TestFullFilesystemWithoutAReserveIsRefusedBeforeAnyWrite(t *testing.T) {
	root := systest.Root(t, nil)
	systest.Tmpfs(t, root+"/etc", 1<<20)
	f := newFixtureIn(t, root, "seq 50000 >etc/a; echo 1 >etc/b")
	point := f.point()
	f.change("rm etc/a; echo 2 >etc/b; head -c 900000 /dev/zero >etc/filler.tmp")
	f.refused(restore.At(point, nil), plainly, "no room")
}

func TestLackOfInodesIsNotBlamedOnSize(t *testing.T) {
	root := systest.Root(t, nil)
	systest.SmallFilesystem(t, root+"/etc", "tmpfs", 50)
	f := newFixtureIn(t, root, "echo 1 >etc/a")
	good := f.newest("/etc/a")
	f.change("echo 2 >etc/a")
	systest.NewHog(t, root+"/etc", systest.Inodes).Fill(t)
	f.refused(restore.Entry(good), plainly, "no inodes left")
}

func TestStoreWithOnlyABallastRestoresOnAFullDiskAndGainsSpares(t *testing.T) {
	root := systest.Root(t, nil)
	systest.SmallFilesystem(t, root, "ext4", 2000)
	hog := systest.NewHog(t, root, systest.Blocks)
	f := newFixtureIn(t, root, "mkdir -p etc; seq 10000 >etc/fstab")
	good := f.newest("/etc/fstab")
	f.sh("echo bad >etc/fstab; rm -r var/lib/smartconfig/spares")
	hog.Fill(t)
	f.restore(restore.Entry(good), plainly)
	f.expectOutput("wc -l <etc/fstab", "10000")

	hog.Free(t)
	f.change("echo later >etc/fstab")
	f.sh("test -e var/lib/smartconfig/spares/file-4096.0")
}

func TestFullBtrfsWithASnapshotIsRestoredFromTheReserveInVar(t *testing.T) {
	root := systest.NewDisk(t, "btrfs", 256<<20).Dir
	systest.Shell(t, root, "btrfs subvolume create var")
	hog := systest.NewHog(t, root+"/var", systest.Blocks)
	f := newFixtureIn(t, root, "mkdir -p etc; seq 10000 >etc/fstab")
	good := f.newest("/etc/fstab")
	f.change("echo bad >etc/fstab")
	f.sh("btrfs subvolume snapshot -r . snapshot")
	hog.Fill(t)
	f.restore(restore.Entry(good), plainly)
	f.expectOutput("wc -l <etc/fstab", "10000")
}

func TestUnwritableStoreStillRestoresAndSaysWhereTheOldFilesWent(t *testing.T) {
	f := newFixture(t, "echo good >etc/fstab")
	point := f.point()
	f.sh("echo bad >etc/fstab; mkdir etc/new; echo mine >etc/new/file")
	systest.BindReadOnly(t, f.root+"/var", f.root+"/var")
	outcome := f.restore(restore.At(point, nil), restore.Options{NoRecord: true})
	if len(outcome.Displaced) != 2 {
		t.Fatalf("displaced: %v", outcome.Displaced)
	}
	f.expectOutput("ls etc; cat etc/fstab ."+outcome.Displaced[0].To+" ."+outcome.Displaced[1].To+"/file", "fstab\ngood\nbad\nmine")
}

func TestFailedDiskIsLeftOverThoughNoChangeToItWasRecorded(t *testing.T) {
	root := systest.Root(t, nil)
	boot := systest.NewDisk(t, "xfs", 320<<20)
	systest.Bind(t, boot.Dir, root+"/boot")
	f := newFixtureIn(t, root, "mkdir boot/grub; echo 1 >boot/grub/custom.cfg; echo 1 >etc/f")
	point := f.point()
	f.sh("echo 2 >boot/grub/custom.cfg; echo 2 >etc/f")
	boot.CutPower(t)
	f.restore(restore.At(point, nil), plainly, "/boot")
	f.expectOutput("cat etc/f", "1")
}

func TestNothingIsRestoredIntoABareMountPoint(t *testing.T) {
	root := systest.Root(t, nil)
	systest.Tmpfs(t, root+"/boot", 1<<20)
	f := newFixtureIn(t, root, "mkdir boot/grub; echo 1 >boot/grub/custom.cfg; echo 1 >etc/f")
	point, menu := f.point(), f.newest("/boot/grub/custom.cfg")
	f.change("echo 2 >boot/grub/custom.cfg; echo 2 >etc/f")
	systest.Must(t, unix.Unmount(root+"/boot", unix.MNT_DETACH))
	f.refused(restore.Entry(menu), forced, "/boot is not mounted")
	outcome := f.restore(restore.At(point, nil), plainly, "/boot")
	if remedy := outcome.Leftovers[0].Remedy(); !strings.HasPrefix(remedy, "mount ") {
		t.Errorf("remedy: %q", remedy)
	}
	f.expectOutput("ls -A boot; cat etc/f", "1")
}
