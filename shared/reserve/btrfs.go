package reserve

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// From linux/btrfs.h and linux/btrfs_tree.h.
const (
	btrfsSpaceInfo     = 0xc0109414 // BTRFS_IOC_SPACE_INFO
	btrfsData          = 1 << 0
	btrfsMetadata      = 1 << 2
	btrfsGlobalReserve = 1 << 49
)

// btrfsSpaces is struct btrfs_ioctl_space_args: a space for each kind of chunk and RAID profile.
type btrfsSpaces struct {
	slots, count uint64
	spaces       [32]struct{ flags, total, used int64 }
}

// roomForMetadata returns the bytes of metadata that the btrfs with a host directory can still
// take, or zero if it does not say. statfs gives only the room for data, which is what is free
// in the chunks for data and what is in no chunk yet. Metadata can only have the latter.
func roomForMetadata(path string, roomForData int64) int64 {
	dir, err := openat(unix.AT_FDCWD, path+"/.", unix.O_RDONLY)
	if err != nil {
		return 0
	}
	defer unix.Close(dir)
	var info btrfsSpaces
	info.slots = uint64(len(info.spaces))
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(dir), btrfsSpaceInfo, uintptr(unsafe.Pointer(&info))); errno != 0 {
		return 0
	}
	var room int64
	unallocated := roomForData
	for _, space := range info.spaces[:info.count] {
		if space.flags&btrfsData != 0 {
			unallocated -= space.total - space.used
		}
		if space.flags&btrfsMetadata != 0 {
			room += space.total - space.used
		}
		if space.flags&btrfsGlobalReserve != 0 {
			room -= space.total
		}
	}
	const copiesOfMetadata = 2 // by default
	return room + max(unallocated, 0)/copiesOfMetadata
}
