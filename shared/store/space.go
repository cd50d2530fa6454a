package store

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"smartconfig/shared/sysroot"
)

const (
	// Headroom is the free space that any commit needs besides its own bytes:
	// Pebble writes several small files each time it is opened.
	Headroom = 128 << 10
	// maxBallast is enough to restore a whole /etc and record that.
	maxBallast = 16 << 20
)

// room returns the bytes that a writer may still use.
func (h Home) room(useReserve bool) (int64, error) {
	if h.FS != nil {
		if usage, err := h.FS.GetDiskUsage(h.Dir); err == nil {
			return int64(usage.AvailBytes), nil
		}
	}
	volume, err := sysroot.VolumeAt(h.Dir)
	switch {
	case err != nil:
		return 0, err
	case volume.Total == 0: // ramfs, or a tmpfs without a size
		return 1 << 62, nil
	case useReserve && os.Geteuid() == 0:
		return volume.Free, nil
	}
	return volume.Available, nil
}

// ensureRoom fails before a write that would fill the disk is begun.
func (h Home) ensureRoom(size int64, useReserve bool) error {
	room, err := h.room(useReserve)
	if ballast, _ := h.Ballast(); err == nil && useReserve && room < size+Headroom && room+ballast >= size+Headroom && h.ReleaseBallast() {
		room, err = h.room(useReserve)
	}
	if err == nil && room < size+Headroom {
		err = fmt.Errorf("%w for the store in %s", ErrNoSpace, h.Dir)
	}
	return err
}

// Ballast returns the space that ReleaseBallast would free, and on which device.
func (h Home) Ballast() (size int64, device uint64) {
	var st unix.Stat_t
	if unix.Stat(h.path(ballastFile), &st) != nil {
		return 0, 0
	}
	return st.Size, st.Dev
}

// ReleaseBallast frees the space that the store keeps for a repair on a full
// disk, and reports whether there was any.
func (h Home) ReleaseBallast() bool {
	file, err := os.OpenFile(h.path(ballastFile), os.O_WRONLY, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	// Journalling filesystems hand out freed blocks only after a sync.
	return err == nil && info.Size() > 0 && file.Truncate(0) == nil && file.Sync() == nil
}

// keepBallast sets space aside once there is plenty. It is a precaution, so a
// filesystem that cannot do it goes without.
func (h Home) keepBallast() {
	volume, err := sysroot.VolumeAt(h.Dir)
	size := min(maxBallast, volume.Total/16)
	if err != nil || size == 0 || volume.Available < 4*size {
		return
	}
	if info, err := os.Stat(h.path(ballastFile)); err == nil && info.Size() >= size {
		return
	}
	if file, err := h.openPrivate(ballastFile, os.O_WRONLY); err == nil {
		_ = unix.Fallocate(int(file.Fd()), 0, 0, size)
		file.Close()
	}
}
