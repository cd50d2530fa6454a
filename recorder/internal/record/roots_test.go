package record_test

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/record"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/scope"
	"smartconfig/shared/systest"
)

func TestNewLoginAndItsKeysAreNoticedWithoutARescan(t *testing.T) {
	s := newSite(t, login)
	p := start(s, noRescans)
	s.Shell("echo 'v:x:1001:1001::/srv/homes/v:/bin/bash\nd:x:2:2::/srv/d:/usr/sbin/nologin' >>etc/passwd")
	s.Expect("/etc/passwd changed")
	s.Shell("mkdir -p srv/d/.ssh srv/homes/v/.ssh")
	s.Save("/srv/d/.ssh/authorized_keys", "no login")
	s.Save("/srv/homes/v/.ssh/authorized_keys", "key")
	s.Save("/srv/homes/v/.ssh/known_hosts", "not in scope")
	s.Expect("/srv/homes/v/.ssh first seen", "/srv/homes/v/.ssh/authorized_keys first seen")
	p.AwaitLog("now recorded")
	s.Save("/srv/homes/v/.ssh/authorized_keys", "another")
	s.Expect("/srv/homes/v/.ssh/authorized_keys changed")
}

func TestRootThatComesAndGoesIsFollowedWithoutARescan(t *testing.T) {
	s := newSite(t, login)
	start(s, noRescans)
	s.Shell("mkdir -p new/grub; echo menu >new/grub/grub.cfg; mv new boot")
	s.Expect("/boot/grub did not exist", "/boot/grub created", "/boot/grub/grub.cfg did not exist", "/boot/grub/grub.cfg created")
	s.Shell("mv boot elsewhere; mv home/u home/former")
	s.Expect("/boot/grub deleted", "/boot/grub/grub.cfg deleted", "/home/u/.ssh deleted", authorizedKeys+" deleted")
	s.Shell("mv home/former home/u")
	s.Expect("/home/u/.ssh created", authorizedKeys+" created")
}

func TestRootIsFollowedWhileAShellSitsInTheOldOne(t *testing.T) {
	s := newSite(t, login)
	start(s, noRescans)
	held, err := os.Open(s.Root + "/home/u/.ssh")
	systest.Must(t, err)
	defer held.Close()
	s.Shell("rm -r home/u/.ssh; mkdir home/u/.ssh")
	for _, key := range []string{"two", "three"} {
		s.Save(authorizedKeys, key)
		s.AwaitContent(authorizedKeys, key)
	}
}

func TestEtcIsRecordedAsDeletedAndWatchedWhenItIsBack(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	start(s, noRescans)
	s.Shell("rm -r etc")
	systest.Eventually(t, "/etc is deleted", func() bool {
		e, _ := s.Newest("/etc")
		return e.What == entry.Deleted
	})
	s.Shell("mkdir etc")
	s.Save("/etc/a", "two")
	s.Expect("/etc deleted", "/etc created", "/etc/a deleted", "/etc/a created")
}

func TestRootThatIsALinkIsSkippedAndLoggedOnce(t *testing.T) {
	s := newSite(t, login+"mv home/u/.ssh keys; ln -s ../../keys home/u/.ssh")
	p := start(s)
	s.Shell("echo two >keys/authorized_keys")
	p.Signal(syscall.SIGHUP)
	p.AwaitLog("rescan (asked for)")
	s.Expect()
	p.ExpectLogged("skip root /home/u/.ssh: is a symbolic link", 1)
	p.ExpectLogged("/boot/extlinux", 1)
}

func TestNewRulesTakeEffectWhenSaved(t *testing.T) {
	s := newSite(t, "mkdir -p etc/smartconfig etc/cache opt/app; echo one >opt/app/conf; echo one >etc/a.bak; : >etc/smartconfig/scope")
	p := start(s, noRescans)
	s.Save(scope.OverridePath, "root /opt/app\ninclude /etc/a.bak\nexclude /etc/cache\n")
	s.Save("/etc/cache/x", "left out")
	s.Expect("/etc/a.bak first seen", scope.OverridePath+" changed", "/opt/app first seen", "/opt/app/conf first seen")
	s.Save("/opt/app/conf", "two")
	s.Expect("/opt/app/conf changed")

	s.Save(scope.OverridePath, "root /opt/app\nnonsense\n")
	s.Save("/etc/cache/x", "still left out")
	s.Expect(scope.OverridePath + " changed")
	s.AwaitCondition(health.BadScope, true)
	p.ExpectLogged("<3>/etc/smartconfig/scope: line 2", 1)
	s.Save(scope.OverridePath, "")
	s.AwaitContent("/etc/cache/x", "still left out")
	s.AwaitCondition(health.BadScope, false)
}

func TestOverrideIsFollowedEvenIfItExcludesItself(t *testing.T) {
	const self = "exclude /etc/smartconfig\nexclude /etc/passwd\n"
	s := newSite(t, "mkdir -p etc/smartconfig home/u/.ssh; : >etc/passwd")
	s.Save(scope.OverridePath, self)
	start(s, noRescans)
	s.Shell("echo 'exclude /etc/private' >>etc/smartconfig/scope; echo x >etc/private")
	s.Expect()
	s.Save("/etc/passwd", "u:x:1000:1000::/home/u:/bin/sh\n")
	s.Expect("/home/u/.ssh first seen")
}

func TestHalfSavedOverrideLetsNothingIn(t *testing.T) {
	const rules = "exclude /etc/private\n"
	s := newSite(t, "mkdir etc/smartconfig; echo secret >etc/private; echo one >etc/a")
	s.Save(scope.OverridePath, rules)
	p := start(s)
	file, err := os.Create(s.Root + scope.OverridePath)
	systest.Must(t, err)
	s.Save("/etc/a", "two")
	p.Signal(syscall.SIGHUP)
	p.AwaitLog("rescan (asked for)")
	s.ExpectNow()

	_, err = file.WriteString(rules)
	systest.Must(t, err)
	systest.Must(t, file.Close())
	s.AwaitContent("/etc/a", "two")
	p.Stop()
	s.ExpectNow("/etc/a changed")
}

func TestUnmountedBootIsNotDeletedAndIsWatchedWhenBack(t *testing.T) {
	s := newSite(t, "mkdir boot")
	disk := systest.NewDisk(t, "ext4", 16<<20)
	systest.Shell(t, disk.Dir, "mkdir grub; echo one >grub/grub.cfg")
	systest.Bind(t, disk.Dir, s.Root+"/boot")
	p := start(s)

	systest.Eventually(t, "/boot is unmounted", func() bool { return unix.Unmount(s.Root+"/boot", 0) == nil })
	disk.Unmount(t)
	s.AwaitCondition(health.Unmounted, true)
	s.Expect()
	p.ExpectLogged("/boot is not mounted", 1)

	disk.Mount(t)
	systest.Shell(t, disk.Dir, "echo two >grub/grub.cfg")
	systest.Bind(t, disk.Dir, s.Root+"/boot")
	s.AwaitCondition(health.Unmounted, false)
	s.Expect("/boot/grub/grub.cfg changed (found by rescan)")
	s.Shell("echo three >>boot/grub/grub.cfg")
	if e := s.AwaitContent("/boot/grub/grub.cfg", "two\nthree\n"); e.What != entry.Changed {
		t.Errorf("the edit is %q", e.What)
	}
}

func TestMountIsWatchedBeforeItsRescanAndOthersAreIgnored(t *testing.T) {
	s := newSite(t, "mkdir etc/mounted")
	p := start(s, noRescans)
	systest.Tmpfs(t, s.Root+"/var/lib/containers/one", 1<<20)
	s.Expect()
	p.Stop()
	p.ExpectLogged("rescan", 0)

	p = start(s, noRescans)
	systest.Tmpfs(t, s.Root+"/etc/mounted", 1<<20)
	p.AwaitWatch("/etc/mounted")
	s.Shell("echo text >etc/mounted/f")
	s.AwaitContent("/etc/mounted/f", "text\n")
	p.Stop()
	p.ExpectLogged("rescan (a mount changed)", 1)
}

func TestFuseMountIsNotEntered(t *testing.T) {
	s := newSite(t, "mkdir etc/remote; echo one >etc/remote/f")
	systest.NeedRoot(t)
	p := start(s)
	// Nothing serves this mount, so any call on it would hang.
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err == nil {
		defer device.Close()
		err = unix.Mount("stuck", s.Root+"/etc/remote", "fuse", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device.Fd()))
	}
	if err != nil {
		systest.Lacking(t, "FUSE: "+err.Error())
	}
	defer func() { systest.Must(t, unix.Unmount(s.Root+"/etc/remote", unix.MNT_DETACH)) }()
	s.AwaitCondition(health.ForeignMount, true)
	s.Expect()
	p.Stop()
}

func TestUsersFloodNeitherStallsEtcNorRescansIt(t *testing.T) {
	s := newSite(t, login+"echo one >etc/a; echo one >etc/linked; ln etc/linked other-name")
	p := start(s, func(c *record.Config) { c.Watch.RestFactor = 1 })
	s.Shell("echo two >other-name") // only a rescan of /etc could find this
	p.Frozen(func() {
		overflow(s, "/home/u")
		s.Save(authorizedKeys, "two")
		s.Save("/etc/a", "two")
	})
	s.Expect("/etc/a changed", authorizedKeys+" changed (found by rescan)")
	p.ExpectLogged("overflowed for users' files", 1)
}

func TestCrowdedSSHDirectoryStopsNothing(t *testing.T) {
	s := newSite(t, login+"cd home/u/.ssh; seq 200 | xargs touch")
	p := start(s, func(c *record.Config) { c.Scan.UserNames, c.Scan.Paths = 100, 50 })
	p.ExpectLogged("list /home/u/.ssh: holds more than the limit of 100 names", 1)
	s.AwaitCondition(health.UserFiles, true)
	if slices.ContainsFunc(s.Health().Conditions, func(c health.Condition) bool { return c.Kind.Degrades() }) {
		t.Errorf("conditions: %+v", s.Health().Conditions)
	}
	s.Save(authorizedKeys, "two")
	s.AwaitContent(authorizedKeys, "two")

	s.Shell("cd home/u/.ssh; seq 120 | xargs rm")
	p.Signal(syscall.SIGHUP)
	s.AwaitCondition(health.UserFiles, false)
}

func TestUsersFileGetsOneEntryAnInterval(t *testing.T) {
	s := newSite(t, login)
	p := start(s, func(c *record.Config) { c.UserRation.Burst, c.UserRation.Interval = 1, time.Hour })
	s.Save(authorizedKeys, "two")
	s.Expect(authorizedKeys + " changed")
	s.Save(authorizedKeys, "three")
	s.AwaitCondition(health.RateLimited, true)
	s.Save(authorizedKeys, "four")
	s.Expect()
	p.Stop()
	s.ExpectNow(authorizedKeys + " changed (rate-limited)")
	s.AwaitContent(authorizedKeys, "four")
}
