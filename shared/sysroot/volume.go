package sysroot

import (
	"golang.org/x/sys/unix"
)

// Volume describes the filesystem that holds a directory.
type Volume struct {
	ReadOnly bool
	// Total is its size in bytes, or zero if it has none.
	Total int64
	// Free counts the blocks reserved for root, and Available does not.
	Free, Available int64
	BlockSize       int64
	// FreeInodes is negative if the filesystem makes them on demand.
	FreeInodes int64
}

// Volume describes the directory's filesystem as it is now.
func (d *Dir) Volume() (Volume, error) {
	var st unix.Statfs_t
	if err := unix.Fstatfs(d.fd, &st); err != nil {
		return Volume{}, pathError("statfs", d.path, err)
	}
	return volumeOf(&st), nil
}

// VolumeAt describes the filesystem that holds a host path.
func VolumeAt(host string) (Volume, error) {
	var st unix.Statfs_t
	if err := unix.Statfs(host, &st); err != nil {
		return Volume{}, pathError("statfs", host, err)
	}
	return volumeOf(&st), nil
}

func volumeOf(st *unix.Statfs_t) Volume {
	volume := Volume{
		ReadOnly:   st.Flags&unix.ST_RDONLY != 0,
		Total:      int64(st.Blocks) * st.Frsize,
		Free:       int64(st.Bfree) * st.Frsize,
		Available:  int64(st.Bavail) * st.Frsize,
		BlockSize:  st.Frsize,
		FreeInodes: int64(st.Ffree),
	}
	if st.Files == 0 {
		volume.FreeInodes = -1
	}
	return volume
}
