package sysroot

import (
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// ReadOnlyMount is a mount that stands in a writer's way.
type ReadOnlyMount struct {
	// Point is a host path.
	Point string
	// Bind is set if only this mount is read-only, not its filesystem.
	Bind bool
}

// FindReadOnlyMount returns the mount that holds a host path without links in
// it. It needs no /proc, which a shell started as init lacks.
func FindReadOnlyMount(host string) ReadOnlyMount {
	mounts, _ := Mounts()
	if mount, ok := MountOf(mounts, host); ok {
		return ReadOnlyMount{Point: mount.Point, Bind: !slices.Contains(mount.FilesystemOptions, "ro")}
	}
	for host != "/" {
		parent, _ := entry.Split(host)
		info, _ := statx(unix.AT_FDCWD, host)
		above, _ := statx(unix.AT_FDCWD, parent)
		looksMounted := !info.knowsMounts && info.Device != above.Device
		if info.MountPoint || looksMounted {
			break
		}
		host = parent
	}
	return ReadOnlyMount{Point: host}
}

// Command returns the words of the command that makes the mount writable.
func (m ReadOnlyMount) Command() []string {
	if m.Bind {
		return []string{"mount", "-o", "remount,bind,rw", m.Point}
	}
	return []string{"mount", "-o", "remount,rw", m.Point}
}

// MakeWritable remounts the mount read-write.
func (m ReadOnlyMount) MakeWritable() error { return m.remount(0) }

// PutBack remounts the mount read-only. Nothing on it may be open for writing.
func (m ReadOnlyMount) PutBack() error { return m.remount(unix.MS_RDONLY) }

// remount repeats the mount's other flags, since mount(2) would clear them. It
// keeps the atime flags by itself when none is given.
func (m ReadOnlyMount) remount(flags uintptr) error {
	const stNoSymFollow = 0x2000
	var st unix.Statfs_t
	if err := unix.Statfs(m.Point, &st); err != nil {
		return pathError("remount", m.Point, err)
	}
	// statfs(2) numbers these as mount(2) does.
	flags |= uintptr(st.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC | unix.MS_SYNCHRONOUS | unix.MS_MANDLOCK)
	if st.Flags&stNoSymFollow != 0 {
		flags |= unix.MS_NOSYMFOLLOW
	}
	mounts, _ := Mounts() // statfs does not tell this one
	if mount, _ := MountOf(mounts, m.Point); slices.Contains(mount.FilesystemOptions, "lazytime") {
		flags |= unix.MS_LAZYTIME
	}
	if m.Bind {
		flags |= unix.MS_BIND
	}
	return pathError("remount", m.Point, unix.Mount("", m.Point, "", flags|unix.MS_REMOUNT, ""))
}
