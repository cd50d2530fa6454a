package sysroot

import (
	"slices"

	"smartconfig/shared/entry"
)

// AnnexName is the directory at the top of a filesystem that holds its reserve for restores.
const AnnexName = ".smartconfig-reserve"

// reserveTypes are the filesystems that can keep a reserve. They are local, so a call on
// one does not hang, and unlike FAT they have owners and keep a file's unused blocks.
var reserveTypes = []string{"ext2", "ext3", "ext4", "xfs", "btrfs", "tmpfs"}

// Annex is the place for a reserve on a filesystem that is mounted below the root.
type Annex struct {
	// Point is the mount point, as on the machine.
	Point string
	// Dir is a host directory, which need not exist.
	Dir string

	nested []string // the mount points below Point
}

// Serves reports whether a path is on the annex's mount.
func (a Annex) Serves(path string) bool {
	within := func(point string) bool { return entry.Within(path, point) }
	return within(a.Point) && !slices.ContainsFunc(a.nested, within)
}

// Annexes returns the places where a reserve is safe, among those that are wanted.
// A mount that is not wanted is never touched.
func (r *Root) Annexes(wanted func(Annex) bool) []Annex {
	mounts, _ := Mounts() // Without /proc, only the root's own reserve is known.
	types := map[string]string{}
	for _, mount := range mounts {
		point, inside := r.MachinePath(mount.Point)
		if inside && point != "/" {
			types[point] = mount.Type // A later mount hides an earlier one.
		}
	}
	nested := map[string][]string{}
	for point := range types {
		for above := point; above != "/"; {
			above, _ = entry.Split(above)
			nested[above] = append(nested[above], point)
		}
	}
	var annexes []Annex
	for point, fstype := range types {
		annex := Annex{Point: point, Dir: r.HostPath(entry.Join(point, AnnexName)), nested: nested[point]}
		if slices.Contains(reserveTypes, fstype) && wanted(annex) && r.safeForAnnex(point) {
			annexes = append(annexes, annex)
		}
	}
	return annexes
}

// safeForAnnex reports whether point is a mount point, and no user can change any name on the
// way to its annex. A reserve is reached by host path, and its files become restored files.
func (r *Root) safeForAnnex(point string) bool {
	const othersWrite = 0o022
	closed := func(info Info) bool {
		return info.Kind == entry.Dir && r.trusted(info) && info.Mode&othersWrite == 0
	}
	cursor := r.strictCursor()
	defer cursor.Close()
	top, annex, err := cursor.Stat(entry.Join(point, AnnexName))
	if err != nil || top == nil || !top.info.MountPoint {
		return false
	}
	if annex.Exists() && !closed(annex) {
		return false
	}
	for path := point; path != "/"; path, _ = entry.Split(path) {
		dir, err := cursor.Dir(path)
		if err != nil || !closed(dir.info) {
			return false
		}
	}
	return true
}
