package sysroot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// partialSuffix ends the name of a copy that is not yet whole.
const partialSuffix = "-part"

// placeByCopy is Place for a name that has a file mounted on it, as /etc/hosts
// has in a container. Such a name cannot be renamed, so the file is copied
// durably and then written over.
func (d *Dir) placeByCopy(staged, name string) error {
	partial, former := staged+partialSuffix, staged+formerSuffix
	// A file that cannot be written must not be left looking as if it were half written.
	probe, _, err := d.openRegular(name, unix.O_WRONLY)
	if err != nil {
		return err
	}
	probe.Close()
	err = d.copyFile(name, partial, unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return errors.Join(err, d.Remove(partial))
	}
	err = d.rename(partial, d, former, 0)
	if err != nil {
		return err
	}
	err = d.Sync()
	if err != nil {
		return err
	}
	err = d.copyFile(staged, name, 0)
	if err != nil {
		return err
	}
	return d.rename(former, d, staged, 0)
}

// mendCopy writes the former file back if placeByCopy had begun to write over
// it, and reports whether it did. Content that neither file explains is
// someone's repair, and stays.
func (d *Dir) mendCopy(staged, name string) (mended bool, err error) {
	former := staged + formerSuffix
	present, err := d.Stat(name)
	if err != nil {
		return false, err
	}
	mounted := present.MountPoint
	if !present.knowsMounts {
		mounted = present.Device != d.info.Device
	}
	if !mounted || present.Kind != entry.File {
		return false, nil
	}
	torn, err := d.isMixOf(name, present.Stamp.Size, former, staged)
	if err != nil || !torn {
		return false, err
	}
	err = d.copyFile(former, name, 0)
	if err != nil {
		return false, err
	}
	return true, d.Remove(former)
}

// isMixOf reports whether each byte of a file is what one of two others has at
// that offset, or a zero that was never written.
func (d *Dir) isMixOf(name string, size int64, former, staged string) (bool, error) {
	meant, err := d.Stat(staged)
	if err != nil || size > meant.Stamp.Size {
		return false, err // The first thing that copyFile does is to cut the file to size.
	}
	var contents [3][]byte
	for i, each := range []string{name, former, staged} {
		contents[i] = make([]byte, size)
		fd, err := d.openForReading(each)
		if err != nil {
			return false, err
		}
		_, err = readAt(fd, contents[i], 0)
		unix.Close(fd)
		if err != nil {
			return false, err
		}
	}
	for i, c := range contents[0] {
		if c != 0 && c != contents[1][i] && c != contents[2][i] {
			return false, nil
		}
	}
	return true, nil
}

// copyFile durably gives one regular file the content and metadata of another.
func (d *Dir) copyFile(from, to string, flags int) error {
	source, info, err := d.openRegular(from, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	want := info.metadata()
	want.Xattrs, err = readXattrs(openFile(source.Fd()))
	if err != nil {
		return err
	}
	target, present, err := d.openRegular(to, unix.O_WRONLY|flags)
	if err != nil {
		return err
	}
	defer target.Close()
	// Neither content may be open to more users than its own mode allows.
	if narrow := present.Mode & want.Mode; narrow != present.Mode {
		err = unix.Fchmod(int(target.Fd()), uint32(narrow))
		if err != nil {
			return fmt.Errorf("change mode: %w", err)
		}
	}
	err = target.Truncate(min(present.Stamp.Size, info.Stamp.Size))
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err != nil {
		return err
	}
	_, err = d.setMetadata(int(target.Fd()), Info{Kind: entry.File}, want, true)
	return err
}

func (d *Dir) openRegular(name string, flags int) (*os.File, Info, error) {
	fd, err := openat(d.fd, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY, 0o600)
	if err != nil {
		return nil, Info{}, err
	}
	info, err := statx(fd, "")
	if err != nil || info.Kind != entry.File {
		unix.Close(fd)
		return nil, Info{}, cmp.Or(err, error(unix.EBUSY))
	}
	return os.NewFile(uintptr(fd), name), info, nil
}

// ReadOnlyAt reports whether name, which may be a mount of its own, is on a read-only mount.
func (d *Dir) ReadOnlyAt(name string) (bool, error) {
	fd, err := openat(d.fd, name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false, d.fail("open", name, err)
	}
	defer unix.Close(fd)
	var st unix.Statfs_t
	err = unix.Fstatfs(fd, &st)
	return st.Flags&unix.ST_RDONLY != 0, d.fail("statfs", name, err)
}
