package sysroot

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// ErrSwapped says that a name no longer leads to the inode that was meant.
var ErrSwapped = errors.New("was replaced meanwhile")

// Create makes name, which must not exist, a file or a link in the given state,
// flags aside. Until it has its owner and mode, only its creator can open it.
// It returns the metadata that the filesystem really gave it.
func (d *Dir) Create(name string, state entry.State, content []byte, durable bool) (entry.Metadata, error) {
	if state.Kind == entry.Link {
		if err := d.root.reserves.Symlink(d.fd, name, state.Target); err != nil {
			return entry.Metadata{}, d.fail("create", name, err)
		}
		return d.SetMetadata(name, Info{Kind: entry.Link}, state.Metadata, false)
	}
	fd, err := d.root.reserves.Create(d.fd, name, content)
	if err != nil {
		return entry.Metadata{}, d.fail("create", name, err)
	}
	defer unix.Close(fd)
	got, err := d.setMetadata(fd, Info{Kind: entry.File}, state.Metadata, durable)
	return got, d.fail("set up", name, err)
}

// withRoom makes a call that writes in the directory and is safe to repeat. On a
// full filesystem it spends the root's reserves until the call succeeds.
func (d *Dir) withRoom(call func() error) error { return d.root.reserves.Retry(d.fd, call) }

// Mkdir makes a directory that only its creator can enter, and describes it.
func (d *Dir) Mkdir(name string) (Info, error) {
	if err := d.root.reserves.Mkdir(d.fd, name); err != nil {
		return Info{}, d.fail("create", name, err)
	}
	return d.Stat(name)
}

// SetMetadata gives name the owner, attributes and mode of want, and returns
// what it then has. It refuses unless name is of the kind that meant describes
// and, if that has an inode number, the same inode.
func (d *Dir) SetMetadata(name string, meant Info, want entry.Metadata, durable bool) (entry.Metadata, error) {
	if meant.Kind == entry.Link {
		got, err := d.setLinkMetadata(name, want)
		return got, d.fail("set up", name, err)
	}
	fd, err := d.openForReading(name)
	if err != nil {
		return entry.Metadata{}, d.fail("open", name, err)
	}
	defer unix.Close(fd)
	got, err := d.setMetadata(fd, meant, want, durable)
	return got, d.fail("set up", name, err)
}

func (d *Dir) setMetadata(fd int, meant Info, want entry.Metadata, durable bool) (entry.Metadata, error) {
	info, err := statx(fd, "")
	if err != nil {
		return entry.Metadata{}, err
	}
	otherInode := meant.Stamp.Inode != 0 && meant.Stamp.Inode != info.Stamp.Inode
	if info.Kind != meant.Kind || otherInode {
		return entry.Metadata{}, ErrSwapped
	}
	var xattrs []entry.Xattr
	err = d.withRoom(func() (err error) {
		xattrs, err = applyMetadata(fd, info, want)
		return err
	})
	if err != nil && !keepsNoMetadata(fd) {
		return entry.Metadata{}, err
	}
	if durable {
		if err := unix.Fsync(fd); err != nil {
			return entry.Metadata{}, fmt.Errorf("sync: %w", err)
		}
	}
	info, err = statx(fd, "")
	if err != nil {
		return entry.Metadata{}, err
	}
	got := info.metadata()
	if len(xattrs) > 0 {
		got.Xattrs, err = readXattrs(openFile(fd)) // chmod rewrites an ACL's mask
	}
	return got, err
}

// applyMetadata works in an order that never grants more than the old or the
// new state does. The mode comes last, since chown clears setuid bits and
// capabilities. It returns the attributes that the file has or had.
func applyMetadata(fd int, info Info, want entry.Metadata) ([]entry.Xattr, error) {
	if info.UID != want.UID || info.GID != want.GID {
		if narrow := info.Mode & want.Mode; narrow != info.Mode {
			if err := unix.Fchmod(fd, uint32(narrow)); err != nil {
				return nil, fmt.Errorf("change mode: %w", err)
			}
		}
		if err := unix.Fchown(fd, int(want.UID), int(want.GID)); err != nil {
			return nil, fmt.Errorf("change owner: %w", err)
		}
	}
	present, err := writeXattrs(openFile(fd), want)
	if err != nil {
		return nil, err
	}
	xattrs := slices.Concat(present, want.Xattrs)
	if err := unix.Fchmod(fd, uint32(want.Mode)); err != nil {
		return xattrs, fmt.Errorf("change mode: %w", err)
	}
	return xattrs, nil
}

// keepsNoMetadata reports whether a file is on FAT, as on an EFI partition,
// where owners and modes come from the mount's options.
func keepsNoMetadata(fd int) bool {
	var st unix.Statfs_t
	if err := unix.Fstatfs(fd, &st); err != nil {
		return false
	}
	return st.Type == unix.MSDOS_SUPER_MAGIC || st.Type == unix.EXFAT_SUPER_MAGIC
}

// setLinkMetadata changes the owner through a descriptor, so that it cannot
// land on a file that was put in the link's place.
func (d *Dir) setLinkMetadata(name string, want entry.Metadata) (entry.Metadata, error) {
	fd, err := openat(d.fd, name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return entry.Metadata{}, err
	}
	defer unix.Close(fd)
	info, err := statx(fd, "")
	if err != nil {
		return entry.Metadata{}, err
	}
	if info.Kind != entry.Link {
		return entry.Metadata{}, ErrSwapped
	}
	if info.UID != want.UID || info.GID != want.GID {
		err = d.withRoom(func() error { return unix.Fchownat(fd, "", int(want.UID), int(want.GID), unix.AT_EMPTY_PATH) })
		if err != nil {
			return entry.Metadata{}, fmt.Errorf("change owner: %w", err)
		}
	}
	link := namedFile(d.handleOf(name))
	got := entry.Metadata{Mode: info.Mode, UID: want.UID, GID: want.GID}
	err = d.withRoom(func() (err error) {
		got.Xattrs, err = writeXattrs(link, want)
		return err
	})
	if err != nil {
		return entry.Metadata{}, err
	}
	if len(got.Xattrs)+len(want.Xattrs) > 0 {
		got.Xattrs, err = readXattrs(link)
	}
	return got, err
}

// SetFlags sets exactly the given flags on a file or directory, durably. The
// name "." is the directory itself.
func (d *Dir) SetFlags(name string, flags entry.Flags) error {
	const immutable, appendOnly = 0x10, 0x20 // FS_IMMUTABLE_FL and FS_APPEND_FL
	fd, err := d.openForReading(name)
	if err != nil {
		return d.fail("open", name, err)
	}
	defer unix.Close(fd)
	bits, err := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
	if err != nil {
		return d.fail("set flags of", name, err)
	}
	bits &^= immutable | appendOnly
	if flags&entry.Immutable != 0 {
		bits |= immutable
	}
	if flags&entry.AppendOnly != 0 {
		bits |= appendOnly
	}
	err = d.withRoom(func() error { return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(bits)) })
	if err != nil {
		return d.fail("set flags of", name, err)
	}
	return d.fail("set flags of", name, unix.Fsync(fd))
}

// Remove deletes name, which must be empty if it is a directory. A name that is
// gone already is no error.
func (d *Dir) Remove(name string) error {
	err := unix.Unlinkat(d.fd, name, 0)
	if errors.Is(err, unix.EISDIR) {
		err = unix.Unlinkat(d.fd, name, unix.AT_REMOVEDIR)
	}
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	return d.fail("remove", name, err)
}

// Sync makes the directory's names durable.
func (d *Dir) Sync() error { return d.sync(unix.Fsync) }

// SyncFilesystem makes everything on the directory's filesystem durable.
func (d *Dir) SyncFilesystem() error { return d.sync(unix.Syncfs) }

// SyncfsReportsErrors reports whether SyncFilesystem fails when a write has. Before
// Linux 5.8 it does not, and only a file's own sync can be believed.
var SyncfsReportsErrors = sync.OnceValue(func() bool {
	var (
		kernel       unix.Utsname
		major, minor int
	)
	if unix.Uname(&kernel) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(kernel.Release[:]), "%d.%d", &major, &minor)
	}
	if major == 5 {
		return minor >= 8
	}
	return major > 5
})

func (d *Dir) sync(call func(fd int) error) error {
	fd, err := d.openForReading(".")
	if err != nil {
		return pathError("sync", d.path, err)
	}
	defer unix.Close(fd)
	return pathError("sync", d.path, call(fd))
}
