package disks

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Enter runs a shell command as part of the system that is mounted at root, such
// as its own update-grub. Meanwhile that system is writable, and has /dev, /proc,
// /sys and /run. The caller gives the command its files, and runs it.
func (d *Disks) Enter(root, command string, run func(*exec.Cmd) error) error {
	// A restore may just have brought crypttab back.
	if err := d.adoptNames(root); err != nil {
		return err
	}
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Dir, shell.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: root}
	shell.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "TERM=" + os.Getenv("TERM"), "DM_DISABLE_UDEV=1"}

	return Writable(root, func() (err error) {
		var undo []func() error
		defer func() { err = errors.Join(err, unwind(undo)) }()
		for _, m := range []struct {
			source, point, fstype string
			flags                 uintptr
		}{{"/dev", "/dev", "", unix.MS_BIND}, {"proc", "/proc", "proc", 0}, {"sysfs", "/sys", "sysfs", 0}, {"tmpfs", "/run", "tmpfs", 0}} {
			point, err := mountPoint(root, m.point)
			if err != nil {
				return fmt.Errorf("mount %s: %w", m.point, err)
			}
			if err := unix.Mount(m.source, point, m.fstype, m.flags, ""); err != nil {
				return fmt.Errorf("mount %s: %w", m.point, err)
			}
			undo = append(undo, func() error { return unmount(point) })
		}
		withdraw, err := d.standInForUdev()
		undo = append(undo, withdraw)
		if err != nil {
			return err
		}
		return run(shell)
	})
}
