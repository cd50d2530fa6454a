package changes

import (
	"encoding/binary"
	"slices"
	"time"

	"smartconfig/shared/entry"
)

// The permissions that a reader needs of a file, and of each directory above it.
const (
	mayRead  = 0o4
	mayEnter = 0o1
)

// denies reports whether a mode or an ACL refuses a permission to anyone but the owner.
func denies(m entry.Metadata, permission uint16) bool {
	group, others := uint16(m.Mode)>>3, uint16(m.Mode)
	if group&others&permission == 0 {
		return true
	}
	acl, _ := m.Xattr(entry.AccessACL)
	return slices.ContainsFunc(parseACL(acl), func(e aclEntry) bool {
		return e.tag != aclOwner && e.permissions&permission == 0
	})
}

// The tags of an ACL's entries, from linux/posix_acl.h.
const (
	aclOwner       = 0x01
	aclUser        = 0x02
	aclOwningGroup = 0x04
	aclGroup       = 0x08
	aclMask        = 0x10
)

type aclEntry struct {
	tag, permissions uint16
	id               uint32
}

// parseACL reads the kernel's form of an ACL: a version, and then a tag,
// permissions and an id for each entry (linux/posix_acl_xattr.h).
func parseACL(acl string) []aclEntry {
	const header, size = 4, 8
	var entries []aclEntry
	order := binary.LittleEndian
	for rest := []byte(acl[min(header, len(acl)):]); len(rest) >= size; rest = rest[size:] {
		entries = append(entries, aclEntry{order.Uint16(rest), order.Uint16(rest[2:]), order.Uint32(rest[4:])})
	}
	return entries
}

// closed reports whether other users were kept from reading a version when it was
// recorded, or are now if it is on the disk. The root directory does not count: no
// machine works with that closed, and an image's mount point often is.
func (g *Gate) closed(e entry.Entry) (bool, error) {
	if denies(e.Metadata, mayRead) {
		return true, nil
	}
	for path := range entry.Above(e.Path) {
		if path == "/" {
			break
		}
		dir, err := g.directoryAt(path)
		if err != nil {
			return false, err
		}
		if dir.closes(e) {
			return true, nil
		}
	}
	return false, nil
}

// directory is what is known of who could enter one.
type directory struct {
	// recorded are its states in history, oldest first.
	recorded []directoryState
	// onDisk says whether the disk has it, and closedOnDisk what its mode is there.
	onDisk, closedOnDisk bool
	// chmodded is when its mode may have been set, if nothing has been done to it since.
	chmodded time.Time
	standard bool
}

type directoryState struct {
	since  entry.ID
	closed bool
}

func (d *directory) closes(file entry.Entry) bool {
	switch {
	case file.ID == 0 && d.closedOnDisk:
		return true
	case len(d.recorded) > 0:
		return d.closedAt(file.ID)
	case d.standard:
		return d.closedOnDisk
	case !d.onDisk:
		return true
	}
	// History has no mode for a directory above a root of the scope, or above a file
	// outside it. The disk's stands in, unless it looks newer than the version.
	setSince := !file.Time.IsZero() && d.chmodded.After(file.Time)
	return d.closedOnDisk || setSince
}

// closedAt takes zero for the newest entry. A directory that was first recorded
// after a file in it is taken to have been the same before.
func (d *directory) closedAt(point entry.ID) bool {
	for _, state := range slices.Backward(d.recorded) {
		if point == 0 || state.since <= point {
			return state.closed
		}
	}
	return d.recorded[0].closed
}

func (g *Gate) directoryAt(path string) (*directory, error) {
	if dir, ok := g.directories[path]; ok {
		return dir, nil
	}
	versions, err := g.versions(path, recentVersions)
	if err != nil {
		return nil, err
	}
	dir := &directory{standard: isStandard(path)}
	for _, e := range versions {
		if e.Kind == entry.Dir {
			dir.recorded = append(dir.recorded, directoryState{e.ID, denies(e.Metadata, mayEnter)})
		}
	}
	g.lookOnDisk(path, dir)
	g.directories[path] = dir
	return dir, nil
}

// lookOnDisk leaves dir as it is if the directory cannot be looked at, which errs
// on the side of privacy.
func (g *Gate) lookOnDisk(path string, dir *directory) {
	if g.machine == nil {
		return
	}
	resolved, err := g.machine.Root.Resolve(path)
	if err != nil {
		return
	}
	cursor := g.machine.Root.Cursor(func(string) bool { return false })
	defer cursor.Close()
	reading, info, err := cursor.Read(resolved, 0)
	if err != nil || reading.Kind != entry.Dir {
		return
	}
	dir.onDisk, dir.closedOnDisk = true, denies(reading.Metadata, mayEnter)
	// Adding or removing a name sets both times, and chmod sets only one.
	if info.Stamp.Changed != info.Stamp.Modified {
		dir.chmodded = time.Unix(0, info.Stamp.Changed)
	}
}

// isStandard reports whether a directory is one that every system leaves open.
func isStandard(path string) bool {
	return slices.Contains([]string{
		"/boot", "/etc", "/home", "/opt", "/srv", "/usr", "/usr/etc", "/usr/lib", "/usr/share", "/usr/local", "/usr/local/etc",
		"/var", "/var/lib", "/var/spool", "/var/www",
	}, path)
}
