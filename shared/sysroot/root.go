// Package sysroot does every read and write of a recorded machine's files.
//
// It works by directory descriptor, one name at a time, and never lets the
// kernel follow a link. So nothing outside the root is touched whatever links
// the machine holds, swapping a directory for a link in mid-operation gains
// nothing, and no call blocks on a FIFO, a device or a user's FUSE server.
//
// Paths, in arguments and in errors, are as on the recorded machine.
package sysroot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/reserve"
)

// maxLinks is the kernel's own bound on links followed in one lookup.
const maxLinks = 40

// Root is the top of a machine's files. It is safe for concurrent use.
type Root struct {
	top      *Dir
	host     string
	owner    uint32
	reserves reserve.Pool
}

// Open opens the machine whose files are under the host's directory dir.
func Open(dir string) (*Root, error) {
	host, err := filepath.Abs(dir)
	if err != nil {
		return nil, pathError("open root", dir, cause(err))
	}
	host, err = filepath.EvalSymlinks(host)
	if err != nil {
		return nil, pathError("open root", dir, cause(err))
	}
	fd, err := openat(unix.AT_FDCWD, host, unix.O_PATH|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, pathError("open root", dir, err)
	}
	info, err := statx(fd, "")
	if err != nil {
		unix.Close(fd)
		return nil, pathError("open root", dir, err)
	}
	root := &Root{host: host, owner: info.UID}
	root.top = &Dir{root: root, fd: fd, path: "/", info: info}
	return root, nil
}

// Close releases the root.
func (r *Root) Close() { r.top.Close() }

// Reserves returns what every write under the root draws on when its filesystem is full.
func (r *Root) Reserves() *reserve.Pool { return &r.reserves }

// Live reports whether the root is that of the running machine.
func (r *Root) Live() bool { return r.host == "/" }

// HostPath returns the host's name for a path that Resolve returned.
func (r *Root) HostPath(path string) string { return filepath.Join(r.host, path) }

// MachinePath is the reverse of HostPath. It fails for a path outside the root.
func (r *Root) MachinePath(host string) (path string, ok bool) {
	if !entry.Within(host, r.host) {
		return "", false
	}
	return filepath.Join("/", host[len(r.host):]), true
}

// Resolve returns path with every link in it followed, inside the root. The
// part of it that does not exist is kept as it is.
func (r *Root) Resolve(path string) (string, error) {
	return r.resolve(path, func(Info) bool { return true })
}

func (r *Root) resolve(path string, follow func(link Info) bool) (string, error) {
	cursor := r.strictCursor()
	defer cursor.Close()
	resolved, rest := "/", path
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name) // Join stops ".." at the top.
		if name == "" || name == "." || name == ".." {
			resolved = next
			continue
		}
		dir, info, err := cursor.Stat(next)
		if err != nil {
			return "", err
		}
		if info.Kind != entry.Link {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", pathError("resolve", path, unix.ELOOP)
		}
		if !follow(info) {
			return "", pathError("enter", next, ErrLink)
		}
		target, err := dir.readlink(name)
		if err != nil {
			return "", pathError("read link", next, err)
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

// trusted reports whether a link was made by someone who controls the whole
// machine anyway.
func (r *Root) trusted(link Info) bool {
	return link.UID == 0 || link.UID == r.owner || int(link.UID) == os.Geteuid()
}

// Stat describes what path leads to, following links inside the root. A missing
// path is no error.
func (r *Root) Stat(path string) (Info, error) {
	resolved, err := r.Resolve(path)
	if err != nil {
		return Info{}, err
	}
	cursor := r.strictCursor()
	defer cursor.Close()
	_, info, err := cursor.Stat(resolved)
	return info, err
}

// ReadFile returns the content of the regular file at path, following links
// inside the root. It refuses a file of more than limit bytes.
func (r *Root) ReadFile(path string, limit int64) ([]byte, error) {
	resolved, err := r.Resolve(path)
	if err != nil {
		return nil, err
	}
	cursor := r.strictCursor()
	defer cursor.Close()
	dir, info, err := cursor.Stat(resolved)
	if err != nil {
		return nil, err
	}
	if err := info.readable(limit); err != nil {
		return nil, pathError("read", path, err)
	}
	_, name := entry.Split(resolved)
	fd, err := dir.openForReading(name)
	if err != nil {
		return nil, pathError("read", path, err)
	}
	defer unix.Close(fd)
	// Another file may have taken the name, and the first one's size would cut it short.
	info, err = statx(fd, "")
	if err != nil {
		return nil, pathError("read", path, err)
	}
	if err := info.readable(limit); err != nil {
		return nil, pathError("read", path, err)
	}
	content, err := readAll(fd, info.Stamp.Size)
	return content, pathError("read", path, err)
}

func (i Info) readable(limit int64) error {
	switch {
	case !i.Exists():
		return unix.ENOENT
	case i.Kind != entry.File:
		return errors.New("not a regular file")
	case i.Stamp.Size > limit:
		return fmt.Errorf("larger than %d bytes", limit)
	}
	return nil
}

// pathError returns nil for a nil err.
func pathError(op, path string, err error) error {
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// cause strips the operation and path from an error of package os.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
