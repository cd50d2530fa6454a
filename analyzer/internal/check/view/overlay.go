package view

import (
	"maps"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// File is what a path is supposed to be. The zero File is an absent path, and
// hides everything below it.
//
// A Fingerprint keeps the content that is on the disk. A File with a Size but
// neither Content nor Load cannot be read.
type File struct {
	entry.State
	Content []byte
	// Load, if set, reads the content only when a check asks for it.
	Load func() ([]byte, error)
}

// Overlay holds, by absolute path, what is to be seen in place of the disk.
type Overlay map[string]File

// Layer is a Disk with an Overlay on it. It is immutable.
type Layer struct {
	disk  *Disk
	files Overlay             // by paths that have no link above them
	names map[string][]string // of files, by directory
}

// With lays overlay, which may be nil, over the disk. Directories that its
// files need are taken to exist.
func (d *Disk) With(overlay Overlay) *Layer {
	l := &Layer{disk: d, files: Overlay{}, names: map[string][]string{}}
	v := l.View()
	defer v.Close()
	// In this order a directory or a link is in place before what is below it.
	for _, path := range slices.Sorted(maps.Keys(overlay)) {
		dir, name := entry.Split(path)
		if route, err := v.Follow(dir); err == nil {
			dir = route.End
		}
		file := overlay[path]
		if file.Kind != entry.Absent {
			l.imply(v, dir)
		}
		l.put(dir, name, file)
	}
	return l
}

func (l *Layer) imply(v *View, dir string) {
	if _, laid := l.files[dir]; laid {
		return
	}
	if info, err := v.Lstat(dir); err == nil && !info.Exists() {
		parent, name := entry.Split(dir)
		l.imply(v, parent)
		l.put(parent, name, File{State: entry.State{Kind: entry.Dir, Metadata: entry.Metadata{Mode: 0o755}}})
	}
}

func (l *Layer) put(dir, name string, file File) {
	l.files[entry.Join(dir, name)] = file
	l.names[dir] = append(l.names[dir], name)
}

// describe returns the file as stat would, given what is on the disk at its path.
func (f File) describe(under sysroot.Info) sysroot.Info {
	if f.Kind == entry.Absent {
		return sysroot.Info{}
	}
	info := sysroot.Info{Kind: f.Kind, Mode: f.Mode, UID: f.UID, GID: f.GID, MountPoint: under.MountPoint, Device: under.Device}
	if f.Kind.Regular() {
		info.Kind, info.Stamp.Size = entry.File, f.Size
	}
	if f.Content != nil {
		info.Stamp.Size = int64(len(f.Content))
	}
	return info
}
