package store

import (
	"errors"
	"io/fs"
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"
)

// privateFS makes files 0600 and directories 0700 whatever the umask. Until a
// new file has its mode, the home's own 0700 keeps it private.
type privateFS struct{ vfs.FS }

func (p privateFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return private(p.FS.Create(name, category))
}

func (p privateFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, opts ...vfs.OpenOption) (vfs.File, error) {
	return private(p.FS.OpenReadWrite(name, category, opts...))
}

// MkdirAll only ever has one directory to make, in the home.
func (p privateFS) MkdirAll(dir string, _ os.FileMode) error {
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// openPrivate opens, or creates, a file of the home that is not reached through its FS.
func (h Home) openPrivate(name string, flag int) (*os.File, error) {
	file, err := os.OpenFile(h.path(name), flag|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().Perm() != 0o600 {
		_ = file.Chmod(0o600) // the umask can only have made it stricter
	}
	return file, nil
}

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
