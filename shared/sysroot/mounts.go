package sysroot

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// MountTable is where the kernel lists this process's mounts. Polling it for
// POLLPRI reports each change.
const MountTable = "/proc/self/mountinfo"

// Mount is one line of the mount table.
type Mount struct {
	ID     string
	Device uint64
	Point  string // a host path
	Type   string
	Source string // for a disk's filesystem, the device as it was named
	// Options belong to this mount, and FilesystemOptions to every mount of its filesystem.
	Options, FilesystemOptions []string
}

// Mounts returns the host's mounts; a later one hides an earlier one at the same point.
func Mounts() ([]Mount, error) {
	table, err := os.ReadFile(MountTable)
	if err != nil {
		return nil, err
	}
	return parseMounts(string(table)), nil
}

// parseMounts follows proc_pid_mountinfo(5).
func parseMounts(table string) []Mount {
	var mounts []Mount
	for line := range strings.Lines(table) {
		before, after, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " - ")
		mount := strings.Split(before, " ")
		filesystem := strings.Split(after, " ")
		var major, minor uint32
		if len(mount) < 6 || len(filesystem) < 3 {
			continue
		}
		if _, err := fmt.Sscanf(mount[2], "%d:%d", &major, &minor); err != nil {
			continue
		}
		mounts = append(mounts, Mount{
			ID:                mount[0],
			Device:            unix.Mkdev(major, minor),
			Point:             UnescapeMountField(mount[4]),
			Type:              filesystem[0],
			Source:            UnescapeMountField(filesystem[1]),
			Options:           strings.Split(mount[5], ","),
			FilesystemOptions: strings.Split(filesystem[2], ","),
		})
	}
	return mounts
}

// UnescapeMountField decodes the octal escapes, such as \040 for a space, of
// the mount table and of fstab.
func UnescapeMountField(field string) string {
	var out strings.Builder
	for i := 0; i < len(field); i++ {
		if field[i] == '\\' && i+4 <= len(field) {
			if b, err := strconv.ParseUint(field[i+1:i+4], 8, 8); err == nil {
				out.WriteByte(byte(b))
				i += 3
				continue
			}
		}
		out.WriteByte(field[i])
	}
	return out.String()
}

// distance ranks filesystems by who could make a call on them hang.
type distance uint8

const (
	local     distance = iota
	networked          // a server that the administrator chose
	served             // any user's process, or an automounter that a look would wake
)

// distanceOf judges a mount point from the mount table, since statfs would
// already ask the server.
func distanceOf(info Info) distance {
	if !info.MountPoint || unix.Major(info.Device) != 0 {
		return local
	}
	mounts, _ := Mounts() // without /proc, only local filesystems are mounted
	index := slices.IndexFunc(mounts, func(m Mount) bool { return m.Device == info.Device })
	if index < 0 {
		return local
	}
	switch family, _, _ := strings.Cut(mounts[index].Type, "."); family {
	case "fuse", "autofs":
		return served
	case "nfs", "nfs4", "cifs", "smb3", "ceph", "afs", "9p", "lustre", "coda", "virtiofs":
		return networked
	}
	return local
}

// MountOf returns the mount that holds a host path without links in it.
func MountOf(mounts []Mount, host string) (mount Mount, ok bool) {
	for _, m := range mounts {
		if entry.Within(host, m.Point) && len(m.Point) >= len(mount.Point) {
			mount, ok = m, true
		}
	}
	return mount, ok
}
