package store

import (
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"
)

// errNoSync is how a filesystem with nothing to sync, such as squashfs, says so.
const errNoSync = unix.EINVAL

// privateFS makes files 0600 and directories 0700 whatever the umask. Until a
// new file has its mode, the home's own 0700 keeps it private.
type privateFS struct{ vfs.FS }

func (p privateFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return private(p.FS.Create(name, category))
}

func (p privateFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, opts ...vfs.OpenOption) (vfs.File, error) {
	return private(p.FS.OpenReadWrite(name, category, opts...))
}

func (p privateFS) MkdirAll(dir string, _ os.FileMode) error { return p.FS.MkdirAll(dir, 0o700) }

func private(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	if err := unix.Fchmod(int(file.Fd()), 0o600); err != nil {
		file.Close()
		return nil, os.NewSyscallError("fchmod", err)
	}
	return file, nil
}
