package reserve_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/shared/reserve"
	"smartconfig/shared/systest"
)

// disk is a small filesystem with a reserve in "kept", and a directory "etc" to write in.
type disk struct {
	top, kept string
	etc       int
	pool      reserve.Pool
}

func newDisk(t *testing.T, fstype string, needs ...reserve.Spare) *disk {
	t.Helper()
	d := &disk{top: t.TempDir()}
	systest.SmallFilesystem(t, d.top, fstype, 1000)
	systest.Shell(t, d.top, "mkdir kept etc")
	d.kept = d.top + "/kept"
	reserve.Keep(d.kept, reserve.Large, 1, needs)
	d.pool.Add(d.kept)
	etc, err := os.Open(d.top + "/etc")
	systest.Must(t, err)
	t.Cleanup(func() { etc.Close() })
	d.etc = int(etc.Fd())
	return d
}

func (d *disk) create(name, content string) error {
	fd, err := d.pool.Create(d.etc, name, []byte(content))
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

func TestSparesAreUsedWithoutFreeingAnything(t *testing.T) {
	d := newDisk(t, "tmpfs", reserve.File(50_000), reserve.Directory, reserve.Link("target"))
	hog := systest.NewHog(t, d.top, systest.Inodes)
	systest.NewHog(t, d.top, systest.Blocks).Fill(t)
	hog.Fill(t)
	const room = "stat -f -c '%f %d' .; stat -c %s kept/ballast"
	before := systest.Shell(t, d.top, room)

	systest.Must(t, d.create("file", strings.Repeat("x", 50_000)))
	systest.Must(t, d.pool.Mkdir(d.etc, "dir"))
	systest.Must(t, d.pool.Symlink(d.etc, "link", "target"))
	if got := systest.Shell(t, d.top, "wc -c <etc/file; ls -d etc/dir/; readlink etc/link"); got != "50000\netc/dir/\ntarget\n" {
		t.Errorf("made %q", got)
	}
	// The one inode that is free was the seal's.
	if after := systest.Shell(t, d.top, room); after != strings.Replace(before, "0 0", "0 1", 1) {
		t.Errorf("the room went from %q to %q", before, after)
	}
}

func TestSpentReserveIsDueOnceThereIsRoom(t *testing.T) {
	d := newDisk(t, "tmpfs")
	if reserve.Due(d.kept, reserve.Large, 1) || !reserve.Due(d.kept, reserve.Large, 2) {
		t.Error("a new reserve should be due only for another edition")
	}
	hog := systest.NewHog(t, d.top, systest.Blocks)
	hog.Fill(t)
	systest.Must(t, d.create("file", "content"))
	if reserve.Due(d.kept, reserve.Large, 1) {
		t.Error("it is due on a full disk")
	}
	hog.Free(t)
	if !reserve.Due(d.kept, reserve.Large, 1) {
		t.Error("it is not due, though a spare is gone")
	}
}

func TestWhatCannotFitLeavesNoFile(t *testing.T) {
	d := newDisk(t, "tmpfs")
	systest.NewHog(t, d.top, systest.Blocks).Fill(t)
	if err := d.create("huge", strings.Repeat("x", 20<<20)); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("got %v", err)
	}
	if got := systest.Shell(t, d.top, "ls etc"); got != "" {
		t.Errorf("left %q", got)
	}
}

func TestSpareThatLeadsElsewhereIsNeverWrittenThrough(t *testing.T) {
	d := newDisk(t, "tmpfs")
	systest.Shell(t, d.top, `touch victim
		for spare in kept/spares/file-4096.*; do ln -f victim "$spare"; done
		for spare in kept/spares/file-16384.*; do ln -sf ../../victim "$spare"; done`)
	systest.NewHog(t, d.top, systest.Blocks).Fill(t)
	systest.Must(t, d.create("file", "content"))
	if got := systest.Shell(t, d.top, "cat victim etc/file"); got != "content" {
		t.Errorf("the two files hold %q", got)
	}
}

func TestBtrfsWithoutRoomForMetadataTakesFilesAgainAndAgain(t *testing.T) {
	d := newDisk(t, "btrfs")
	hog := systest.NewHog(t, d.top, systest.Inodes)
	for _, name := range []string{"first", "second", "third"} {
		hog.Fill(t)
		systest.Must(t, d.create(name, "content"))
		t.Logf("padding left: %s", systest.Shell(t, d.kept, "ls spares | grep -c padding || true"))
	}
}

// Such a btrfs has given all its space to chunks for data, so df shows plenty.
func TestReserveLeavesABtrfsItsLastRoomForMetadata(t *testing.T) {
	top := t.TempDir()
	systest.SmallFilesystem(t, top, "btrfs", 0)
	systest.Shell(t, top, `mkdir kept; n=0; while fallocate -l 1M data$n 2>/dev/null; do n=$((n+1)); done
		sync -f .; rm data*[1-9]; sync -f .`)
	for i := range 3500 {
		name := fmt.Sprint(top, "/small", i)
		systest.Write(t, name, "")
		systest.Must(t, unix.Setxattr(name, "user.note", make([]byte, 3000), 0))
	}
	systest.Shell(t, top, "sync -f .")

	reserve.Keep(top+"/kept", reserve.Large, 1, nil)
	for i := range 500 {
		systest.Write(t, fmt.Sprint(top, "/other", i), "")
	}
}
