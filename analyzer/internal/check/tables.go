package check

import "slices"

// Filesystem is a line of fstab that mounts a device.
type Filesystem struct {
	Device, Point string
	Options       []string
}

// Filesystems reads an fstab as the checks do, for those who mount by it.
func Filesystems(fstab string) (all []Filesystem) {
	for _, m := range parseFstab(fstab) {
		if m.hasPath() && isDevice(m.source) {
			all = append(all, Filesystem{m.source, m.point, m.options})
		}
	}
	return all
}

// MappingName returns the name under which a crypttab opens a device, or "".
func MappingName(crypttab string, isDevice func(spec string) bool) string {
	volumes := parseCrypttab(crypttab)
	if i := slices.IndexFunc(volumes, func(v cryptVolume) bool { return isDevice(v.device) }); i >= 0 {
		return volumes[i].name
	}
	return ""
}

// SwapFiles returns the files that an fstab swaps to.
func SwapFiles(fstab string) (paths []string) {
	for _, m := range parseFstab(fstab) {
		if m.isSwap() && !isDevice(m.source) {
			paths = append(paths, m.source)
		}
	}
	return paths
}
