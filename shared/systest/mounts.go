package systest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// Tmpfs mounts a new tmpfs of a given size on dir until the test ends.
func Tmpfs(tb testing.TB, dir string, size int64) {
	tb.Helper()
	mount(tb, "tmpfs", dir, "tmpfs", 0, "mode=755,size="+strconv.FormatInt(size, 10))
}

// Bind mounts source on dir until the test ends.
func Bind(tb testing.TB, source, dir string) {
	tb.Helper()
	mount(tb, source, dir, "", unix.MS_BIND, "")
}

// BindReadOnly is Bind for a mount that cannot be written through.
func BindReadOnly(tb testing.TB, source, dir string) {
	tb.Helper()
	Bind(tb, source, dir)
	Must(tb, unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""))
}

// Overlay returns a directory that starts as lower, and keeps what is written to it until the test ends.
func Overlay(tb testing.TB, lower string) string {
	tb.Helper()
	scratch := tb.TempDir()
	Tmpfs(tb, scratch, 64<<20) // the upper layer cannot be on another overlay
	Shell(tb, scratch, "mkdir upper work")
	mount(tb, "overlay", scratch+"/merged", "overlay", 0, "lowerdir="+lower+",upperdir="+scratch+"/upper,workdir="+scratch+"/work")
	return scratch + "/merged"
}

func mount(tb testing.TB, source, dir, fstype string, flags uintptr, options string) {
	tb.Helper()
	NeedRoot(tb)
	Must(tb, os.MkdirAll(dir, 0o755))
	if err := unix.Mount(source, dir, fstype, flags, options); err != nil {
		Lacking(tb, "the right to mount: "+err.Error())
	}
	unmountAtEnd(tb, dir)
}

func unmountAtEnd(tb testing.TB, dir string) {
	tb.Helper()
	tb.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) }) // the test may have done it
}

// Disk is a filesystem in an image file, mounted through a loop device.
type Disk struct {
	// Dir is where it is mounted.
	Dir   string
	image string
}

// NewDisk makes and mounts a filesystem, such as "ext4" or "xfs", until the test ends.
func NewDisk(tb testing.TB, fstype string, size int64, mkfsOptions ...string) *Disk {
	tb.Helper()
	NeedRoot(tb)
	NeedTools(tb, "mkfs."+fstype, "mount")
	scratch, err := filepath.EvalSymlinks(tb.TempDir())
	Must(tb, err)
	disk := &Disk{Dir: filepath.Join(scratch, "disk"), image: filepath.Join(scratch, "image")}
	Must(tb, os.Mkdir(disk.Dir, 0o755))
	Must(tb, os.WriteFile(disk.image, nil, 0o600))
	Must(tb, os.Truncate(disk.image, size))
	Shell(tb, scratch, "mkfs."+fstype+" -q "+strings.Join(mkfsOptions, " ")+" image")
	disk.Mount(tb)
	unmountAtEnd(tb, disk.Dir)
	return disk
}

// Mount mounts the disk again after Unmount.
func (d *Disk) Mount(tb testing.TB) {
	tb.Helper()
	if output, err := exec.Command("mount", "-o", "loop", d.image, d.Dir).CombinedOutput(); err != nil {
		Lacking(tb, "a loop device: "+string(output))
	}
}

// Unmount unmounts the disk. It waits out a child process that is being started
// elsewhere in the test binary, and briefly shares its descriptors.
func (d *Disk) Unmount(tb testing.TB) {
	tb.Helper()
	Eventually(tb, "the disk is unmounted", func() bool { return unix.Unmount(d.Dir, 0) == nil })
}

// CutPower stops the filesystem dead, dropping all that was not synced. Every
// later call on it fails until Reboot.
func (d *Disk) CutPower(tb testing.TB) {
	tb.Helper()
	const shutdown, withoutLogFlush = 0x8004587d, 2
	dir, err := os.Open(d.Dir)
	Must(tb, err)
	defer dir.Close()
	// On any other filesystem this would take down the machine's own disk.
	var st unix.Stat_t
	Must(tb, unix.Fstat(int(dir.Fd()), &st))
	device := strconv.Itoa(int(unix.Major(st.Dev))) + ":" + strconv.Itoa(int(unix.Minor(st.Dev)))
	if backing, _ := os.ReadFile("/sys/dev/block/" + device + "/loop/backing_file"); string(backing) != d.image+"\n" {
		tb.Fatalf("%s is not on this test's loop device", d.Dir)
	}
	Must(tb, unix.IoctlSetPointerInt(int(dir.Fd()), shutdown, withoutLogFlush))
}

// Reboot brings the disk back after CutPower.
func (d *Disk) Reboot(tb testing.TB) {
	tb.Helper()
	d.Unmount(tb)
	d.Mount(tb)
}
