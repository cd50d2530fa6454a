package sysroot

import (
	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// Info is what one stat call tells. The zero Info is a missing path.
type Info struct {
	// Kind is File for any regular file, and Absent for a Special one.
	Kind entry.Kind
	// Special marks a FIFO, a socket or a device.
	Special bool
	// MountPoint marks the top of a mount.
	MountPoint bool
	Mode       entry.Mode
	Flags      entry.Flags
	UID, GID   uint32
	Links      uint32
	Device     uint64
	Stamp      entry.Stamp

	knowsMounts bool // kernels before 5.8 do not mark mount points
}

// Exists reports whether anything at all has the name.
func (i Info) Exists() bool { return i.Kind != entry.Absent || i.Special }

// statx describes name, or dir itself if name is empty. It asks no server.
func statx(dir int, name string) (Info, error) {
	const flags = unix.AT_EMPTY_PATH | unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT | unix.AT_STATX_DONT_SYNC
	var st unix.Statx_t
	if err := unix.Statx(dir, name, flags, unix.STATX_BASIC_STATS, &st); err != nil {
		return Info{}, err
	}
	info := Info{
		MountPoint:  st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0,
		knowsMounts: st.Attributes_mask&unix.STATX_ATTR_MOUNT_ROOT != 0,
		Mode:        entry.Mode(st.Mode &^ unix.S_IFMT),
		UID:         st.Uid,
		GID:         st.Gid,
		Links:       st.Nlink,
		Device:      unix.Mkdev(st.Dev_major, st.Dev_minor),
		Stamp: entry.Stamp{
			Inode:    st.Ino,
			Size:     int64(st.Size),
			Modified: st.Mtime.Sec*1e9 + int64(st.Mtime.Nsec),
			Changed:  st.Ctime.Sec*1e9 + int64(st.Ctime.Nsec),
		},
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = entry.File
	case unix.S_IFLNK:
		info.Kind = entry.Link
	case unix.S_IFDIR:
		info.Kind = entry.Dir
	default:
		info.Special = true
	}
	if st.Attributes&unix.STATX_ATTR_IMMUTABLE != 0 {
		info.Flags |= entry.Immutable
	}
	if st.Attributes&unix.STATX_ATTR_APPEND != 0 {
		info.Flags |= entry.AppendOnly
	}
	return info, nil
}
