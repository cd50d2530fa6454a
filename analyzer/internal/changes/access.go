package changes

import (
	"encoding/binary"
	"slices"
	"sync"

	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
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
	standard bool
	// onDisk looks at the disk, once, and only if it is asked to.
	onDisk func() diskState
}

// diskState is the zero value for a directory that cannot be looked at.
type diskState struct{ exists, closed bool }

type directoryState struct {
	since  entry.ID
	closed bool
}

func (d *directory) closes(file entry.Entry) bool {
	if file.ID == 0 && d.onDisk().closed {
		return true
	}
	if len(d.recorded) > 0 {
		return d.closedAt(file.ID)
	}
	return d.closesUnrecorded()
}

// everCloses reports whether closes holds for any recorded file.
func (d *directory) everCloses() bool {
	if len(d.recorded) == 0 {
		return d.closesUnrecorded()
	}
	return slices.ContainsFunc(d.recorded, func(state directoryState) bool { return state.closed })
}

// closesUnrecorded judges a directory for which history has no mode: one above a root
// of the scope, or above a file outside it. If it was closed at the time, the version
// has a mark. The disk says whether it is closed now.
func (d *directory) closesUnrecorded() bool {
	disk := d.onDisk()
	gone := !disk.exists && !d.standard
	return gone || disk.closed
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
	var versions []entry.Entry
	for e, err := range g.versions(path, store.Always) {
		if err != nil {
			return nil, err
		}
		versions = append(versions, e)
	}
	dir := &directory{standard: isStandard(path)}
	for _, e := range withPruned(versions) {
		if e.Kind == entry.Dir {
			dir.recorded = append(dir.recorded, directoryState{e.ID, denies(e.Metadata, mayEnter)})
		}
	}
	dir.onDisk = sync.OnceValue(func() diskState { return g.lookOnDisk(path) })
	g.directories[path] = dir
	return dir, nil
}

func (g *Gate) lookOnDisk(path string) diskState {
	if g.historyOnly {
		return diskState{exists: true}
	}
	if g.machine == nil {
		return diskState{}
	}
	reading, err := metadataOnDisk(g.machine, path)
	if err != nil || reading.Kind != entry.Dir {
		return diskState{}
	}
	return diskState{exists: true, closed: denies(reading.Metadata, mayEnter)}
}

// metadataOnDisk describes what a path leads to, without reading any content.
func metadataOnDisk(m *machine.Machine, path string) (entry.Reading, error) {
	resolved, err := m.Root.Resolve(path)
	if err != nil {
		return entry.Reading{}, err
	}
	cursor := m.Root.Cursor(func(string) bool { return false })
	defer cursor.Close()
	reading, _, err := cursor.Read(resolved, 0)
	return reading, err
}

// isStandard reports whether a directory is one that every system leaves open.
func isStandard(path string) bool {
	return slices.Contains([]string{
		"/boot", "/etc", "/home", "/opt", "/srv", "/usr", "/usr/etc", "/usr/lib", "/usr/share", "/usr/local", "/usr/local/etc",
		"/var", "/var/lib", "/var/spool", "/var/www",
	}, path)
}
