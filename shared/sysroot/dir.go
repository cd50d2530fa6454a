package sysroot

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// The reasons, besides the kernel's, why a directory is not entered.
var (
	ErrLink    = errors.New("is a symbolic link, which is not followed")
	ErrForeign = errors.New("is a FUSE, network or automatic mount, which is not entered")
)

// Missing reports whether err says that a directory is not there: nothing, or
// something that is no directory, has its name.
func Missing(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, ErrLink)
}

// Dir is an open directory. It stays the same directory if it is renamed.
type Dir struct {
	root *Root
	fd   int // O_PATH, so that search permission is enough
	path string
	info Info
}

// Path returns the path by which the directory was opened.
func (d *Dir) Path() string { return d.path }

// Info describes the directory as it was when opened.
func (d *Dir) Info() Info { return d.info }

// Close releases the directory.
func (d *Dir) Close() { unix.Close(d.fd) }

var hasProc = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/self/fd")
	return err == nil
})

// Handle returns a host path for the few system calls that take no descriptor.
// It names this very directory for as long as it is open. A rescue shell may
// lack /proc, but then it has no other users to race with.
func (d *Dir) Handle() string {
	if hasProc() {
		return "/proc/self/fd/" + strconv.Itoa(d.fd)
	}
	resolved, err := d.root.Resolve(d.path)
	if err != nil {
		return os.DevNull // nothing can be reached through it
	}
	return d.root.HostPath(resolved)
}

func (d *Dir) handleOf(name string) string { return filepath.Join(d.Handle(), name) }

func (d *Dir) fail(op, name string, err error) error {
	if err != nil {
		return pathError(op, entry.Join(d.path, name), err)
	}
	return nil
}

// Stat describes name. A missing name is no error.
func (d *Dir) Stat(name string) (Info, error) {
	info, err := statx(d.fd, name)
	if errors.Is(err, unix.ENOENT) {
		return Info{}, nil
	}
	return d.markMount(info), d.fail("stat", name, err)
}

func (d *Dir) markMount(child Info) Info {
	if !child.knowsMounts && child.Kind == entry.Dir {
		child.MountPoint = child.Device != d.info.Device
	}
	return child
}

// Enter opens the directory name, unless it is a link or a foreign mount.
func (d *Dir) Enter(name string) (*Dir, error) { return d.enter(name, local) }

func (d *Dir) enter(name string, farthest distance) (*Dir, error) {
	// O_DIRECTORY would trigger an automount.
	fd, err := openat(d.fd, name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, d.fail("enter", name, err)
	}
	info, err := statx(fd, "")
	info = d.markMount(info)
	switch {
	case err != nil:
	case info.Kind == entry.Link:
		err = ErrLink
	case info.Kind != entry.Dir:
		err = unix.ENOTDIR
	case distanceOf(info) > farthest:
		err = ErrForeign
	default:
		return &Dir{root: d.root, fd: fd, path: entry.Join(d.path, name), info: info}, nil
	}
	unix.Close(fd)
	return nil, d.fail("enter", name, err)
}

// List returns the names in the directory, in no particular order.
func (d *Dir) List() ([]string, error) { return d.ListAtMost(math.MaxInt) }

// ListAtMost is List, but gives up on a directory with more than limit names.
func (d *Dir) ListAtMost(limit int) ([]string, error) {
	fd, err := d.openForReading(".")
	if err != nil {
		return nil, pathError("list", d.path, err)
	}
	defer unix.Close(fd)
	var (
		names  []string
		buffer [16 << 10]byte
	)
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Getdents(fd, buffer[:]) })
		if err != nil || n == 0 {
			return names, pathError("list", d.path, err)
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
		if len(names) > limit {
			return nil, pathError("list", d.path, fmt.Errorf("holds more than the limit of %d names", limit))
		}
	}
}

// openForReading neither follows a link nor waits for a FIFO or a file lease,
// and leaves the access time alone where the kernel lets it.
func (d *Dir) openForReading(name string) (int, error) {
	const flags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY
	fd, err := openat(d.fd, name, flags|unix.O_NOATIME, 0)
	if errors.Is(err, unix.EPERM) {
		return openat(d.fd, name, flags, 0)
	}
	return fd, err
}

func (d *Dir) readlink(name string) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(d.fd, name, buffer[:])
	if err != nil {
		return "", err
	}
	return string(buffer[:n]), nil
}

func openat(dir int, name string, flags int, mode uint32) (int, error) {
	return uninterrupted(func() (int, error) { return unix.Openat(dir, name, flags|unix.O_CLOEXEC, mode) })
}

// uninterrupted repeats a call that one of the Go runtime's signals cut short,
// as network filesystems allow despite SA_RESTART.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
