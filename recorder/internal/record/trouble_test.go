package record_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/record"
	"smartconfig/recorder/internal/recordtest"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// queueLimit returns how many events inotify or fanotify queues.
func queueLimit(s *recordtest.Site, api string) int {
	s.Helper()
	limit, err := strconv.Atoi(strings.TrimSpace(s.Shell("cat /proc/sys/fs/" + api + "/max_queued_events")))
	if systest.Must(s, err); limit > 1<<20 {
		systest.Lacking(s, "a queue that can be filled in "+api)
	}
	return limit
}

// overflow makes more events in dir than inotify queues, and leaves it as it was.
func overflow(s *recordtest.Site, dir string) {
	s.Helper()
	one, other := s.Root+dir+"/one~", s.Root+dir+"/other~"
	systest.Write(s, one, "")
	for range queueLimit(s, "inotify")/2 + 1 {
		systest.Must(s, os.Rename(one, other))
		one, other = other, one
	}
	systest.Must(s, os.Remove(one))
}

func TestOverflowConvergesOnTheDiskAndLeaksNoWatch(t *testing.T) {
	s := newSite(t, "mkdir -p etc/removed/sub etc/moved/sub; echo one >etc/a")
	p := start(s)
	watches := p.Watches()
	p.Frozen(func() {
		s.Shell("for i in $(seq 50); do mkdir -p etc/brief$i/sub; done")
		overflow(s, "/etc")
		s.Shell("rm -r etc/brief* etc/removed; mv etc/moved outside; mkdir etc/new; echo two >etc/a")
	})
	p.AwaitLog("rescan (the kernel's event queue overflowed")
	s.Expect("/etc/a changed (found by rescan)",
		"/etc/moved deleted (found by rescan)", "/etc/moved/sub deleted (found by rescan)",
		"/etc/new did not exist (found by rescan)", "/etc/new created (found by rescan)",
		"/etc/removed deleted (found by rescan)", "/etc/removed/sub deleted (found by rescan)")
	p.ExpectLogged("<4>events were lost", 1)
	if got, reported := p.Watches(), s.Health().Watches; got != watches-4+1 || reported != 2 {
		t.Errorf("%d watches after %d, and %d reported", got, watches, reported)
	}
	s.Save("/etc/new/f", "text")
	s.Expect("/etc/new/f did not exist", "/etc/new/f created")
}

func TestFullBacklogIsOwedARescanWhichAStopPays(t *testing.T) {
	s := newSite(t, "")
	paths := s.Fill("/etc", 30, "old")
	p := start(s, noRescans, neverSettles, func(c *record.Config) { c.Settle.Backlog = 10 })
	s.Fill("/etc", 30, "new")
	s.AwaitCondition(health.CatchingUp, true)
	p.Stop()
	var want []string
	for i, path := range paths {
		if want = append(want, path+" changed"); i >= 10 {
			want[i] += " (found by rescan)"
		}
	}
	s.ExpectNow(want...)
}

// userNamespace runs a process in a new user namespace, where the test's user has the given id.
func userNamespace(id int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getegid(), Size: 1}},
	}
}

// confined starts a recorder in a user namespace, whose limits are its own.
func confined(s *recordtest.Site, limit string, n int) *recordtest.Process {
	s.Helper()
	cmd := command(s, func(c *record.Config) { c.UnwatchedRescanEvery = 100 * time.Millisecond })
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-ec", fmt.Sprintf(`echo %d >/proc/sys/user/%s; exec "$0"`, n, limit), cmd.Path}
	cmd.SysProcAttr = userNamespace(0)
	p := s.Launch(cmd)
	systest.Eventually(s, "the recorder starts", func() bool { return p.Log() != "" })
	if strings.Contains(p.Log(), "/proc/sys/user") {
		p.Wait()
		systest.Lacking(s, "a user namespace with limits of its own")
	}
	return p.AwaitBaseline()
}

func TestDirectoriesWithoutAWatchAreCoveredByRescans(t *testing.T) {
	s := newSite(t, "mkdir -p etc/a/b/c/d/e; echo one >etc/a/b/c/d/e/f")
	p := confined(s, "max_inotify_watches", 4)
	s.AwaitCondition(health.OutOfWatches, true)
	s.Save("/etc/a/b/c/d/e/f", "two")
	if e := s.AwaitContent("/etc/a/b/c/d/e/f", "two"); e.Note != entry.FoundByRescan {
		t.Errorf("note %q", e.Note)
	}
	p.ExpectLogged("out of inotify watches", 1)
	s.Shell("rm -r etc/a")
	s.AwaitCondition(health.OutOfWatches, false)
}

func TestRecorderWorksWithNoInotifyInstanceAtAll(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	p := confined(s, "max_inotify_instances", 0)
	s.Save("/etc/a", "two")
	s.Expect("/etc/a changed (found by rescan)")
	p.ExpectLogged("out of inotify instances", 1)
}

// smallDisk moves the site's home to a filesystem of its own, and returns that.
func smallDisk(s *recordtest.Site) string {
	s.Helper()
	disk := s.Root + "/disk"
	systest.Tmpfs(s, disk, 32<<20)
	s.Home = store.Home{Dir: disk + "/home"}
	return disk
}

func TestNewContentWaitsBelowTheFloor(t *testing.T) {
	s := newSite(t, "echo one >etc/a; echo one >etc/b; echo one >etc/c")
	smallDisk(s)
	p := start(s, noRescans)
	s.Shell("cat /dev/zero >disk/filler 2>/dev/null || truncate -s -900K disk/filler")
	s.Shell("echo two >>etc/a; chmod 600 etc/b; rm etc/c")
	s.Expect("/etc/b mode 0644->0600", "/etc/c deleted")
	s.AwaitCondition(health.LowSpace, true)

	s.Shell("rm disk/filler")
	s.Expect("/etc/a changed")
	s.AwaitCondition(health.LowSpace, false)
	p.ExpectLogged("new content waits", 1)
	p.ExpectLogged("there is free space again", 1)
}

func TestFullDiskIsLoudAndLosesNothing(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	smallDisk(s)
	p := start(s, noRescans)
	s.Shell("cat /dev/zero >disk/filler 2>/dev/null || :")
	s.Save("/etc/a", "two")
	s.AwaitCondition(health.StoreError, true)
	s.AwaitCondition(health.LowSpace, true)
	s.ExpectNow()

	s.Shell("rm disk/filler")
	s.Expect("/etc/a changed")
	s.AwaitCondition(health.StoreError, false)
	p.ExpectLogged("<3>cannot record", 1)
}

func TestIdleRecorderLetsItsDiskGoReadOnlyAndCatchesUp(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	disk := smallDisk(s)
	p := start(s, noRescans)
	s.Save("/etc/a", "two")
	s.Expect("/etc/a changed")
	systest.Eventually(t, "the disk is read-only", func() bool { return unix.Mount("", disk, "", unix.MS_REMOUNT|unix.MS_RDONLY, "") == nil })
	s.Save("/etc/a", "three")
	p.AwaitLog("read-only file system")
	s.AwaitCondition(health.ReadOnly, true)

	systest.Must(t, unix.Mount("", disk, "", unix.MS_REMOUNT, ""))
	s.Expect("/etc/a changed")
	p.ExpectLogged("cannot record", 1)
	p.ExpectLogged("recording again", 1)
}

func TestRecorderStartedOnAReadOnlyDiskWaitsForIt(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	disk := smallDisk(s)
	start(s).Stop()
	systest.Eventually(t, "the disk is read-only", func() bool { return unix.Mount("", disk, "", unix.MS_REMOUNT|unix.MS_RDONLY, "") == nil })
	s.Save("/etc/a", "two")
	p := s.Launch(command(s))
	p.AwaitLog("read-only file system")
	systest.Must(t, unix.Mount("", disk, "", unix.MS_REMOUNT, ""))
	p.AwaitBaseline()
	s.Expect("/etc/a changed (while not watching)")
}

func TestDeletedHomeIsMadeAgain(t *testing.T) {
	s := newSite(t, "echo one >etc/a; echo one >etc/b")
	p := start(s, func(c *record.Config) { c.Linger = 0 })
	// With the lease, the test knows that the recorder has closed the store.
	lease(s).Close()
	s.Shell("mv var gone")
	s.Save("/etc/a", "two")
	s.AwaitContent("/etc/b", "one\n")
	p.ExpectLogged("has gone back from entry 3 to 0", 1)
	if got := s.Health().PID; got != p.PID() {
		t.Errorf("the new home names pid %d, want %d", got, p.PID())
	}
}

func TestEndlessChangesAreRationedAndTheNewestStateIsKept(t *testing.T) {
	s := newSite(t, "echo 0 >etc/noisy; echo one >etc/fstab")
	p := start(s, func(c *record.Config) { c.SystemRation.Burst, c.SystemRation.Interval = 3, never })
	for _, content := range []string{"1", "2", "3"} {
		s.Save("/etc/noisy", content)
		s.AwaitContent("/etc/noisy", content)
	}
	s.News()
	for _, content := range []string{"4", "5"} {
		s.Save("/etc/noisy", content)
		s.Save("/etc/fstab", content)
		s.Expect("/etc/fstab changed")
	}
	s.AwaitCondition(health.RateLimited, true)
	p.Stop()
	s.ExpectNow("/etc/noisy changed (rate-limited)")
	s.AwaitContent("/etc/noisy", "5")
	p.ExpectLogged("<4>/etc/noisy changes too often", 1)
}

func TestHeldPathIsRecordedWhenItsTurnComes(t *testing.T) {
	s := newSite(t, "echo 0 >etc/noisy")
	p := start(s, func(c *record.Config) { c.SystemRation.Burst, c.SystemRation.Interval = 1, time.Second })
	// On a slow machine an edit may come late enough to be within the ration.
	for i := 1; !strings.Contains(p.Log(), "changes too often"); i++ {
		s.Save("/etc/noisy", strconv.Itoa(i))
		s.AwaitContent("/etc/noisy", strconv.Itoa(i))
	}
	if e, _ := s.Newest("/etc/noisy"); e.Note != entry.RateLimited {
		t.Errorf("note %q", e.Note)
	}
	s.AwaitCondition(health.RateLimited, false)
}

func TestUnreadablePathsAreReportedAndPickedUpWhenReadable(t *testing.T) {
	s := newSite(t, "mkdir etc/closed; echo one >etc/closed/f; echo one >etc/shut; chmod 0 etc/closed etc/shut")
	cmd := command(s, noRescans)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = userNamespace(1000) // where it owns the files, and has no privileges
	}
	p := s.Launch(cmd).AwaitBaseline()
	p.ExpectLogged("/etc/shut is unreadable", 1)
	s.AwaitCondition(health.Unreadable, true)
	s.Shell("chmod 755 etc/closed")
	s.Expect("/etc/closed mode 0000->0755", "/etc/closed/f first seen")
	s.AwaitCondition(health.Unreadable, false)
}
