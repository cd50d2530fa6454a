package trial

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/durable"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// No store may hold the content of a fingerprint-only file, so a trial keeps a
// private copy of each. The copy stays on the file's own filesystem: a key on an
// encrypted or a volatile one must not reach another disk.
//
// The copies of one filesystem are in a vault, a directory that only its owner can
// enter. The root filesystem's is in Dir, and any other's is at its mount point,
// which Dir lists before the vault is made. So whoever removes Dir, even as the
// debris of a killed process, erases them all.

// vaultName is one that no scope can admit.
const vaultName = ".trial.sc-tmp-private"

// unhashed ends the name of a copy whose file is so large that history knows it
// only by its size and modification time.
const unhashed = ".unhashed"

var (
	errNoRoom  = errors.New("a copy would take more than half of the free space")
	errChanged = errors.New("it has changed since")
)

func copyName(path string) string {
	hash := entry.Sum([]byte(path))
	return fmt.Sprintf("%x", hash[:])
}

// vaultHolder returns the directory that has the vault for a path, given the
// mount points from the time of arming.
func vaultHolder(root *sysroot.Root, mounts map[string]bool, path string) string {
	dir, _ := entry.Split(path)
	point := innermost(mounts, dir)
	if point == "" {
		return Dir
	}
	mounted, _ := root.Stat(point) // what cannot be read fails when it is used
	own, _ := root.Stat(Dir)
	if mounted.Device == own.Device {
		return Dir
	}
	return point
}

// keepPrivately copies fingerprint-only files into their vaults, and returns
// those that it could not.
func keepPrivately(c *claim, r *record, files []entry.Reading) (omissions []Omission, err error) {
	root := c.machine.Root
	mounts := setOf(r.Cover.Mounts)
	var holders store.Paths
	for _, file := range files {
		holder := vaultHolder(root, mounts, file.Path)
		if holder != Dir && !slices.Contains(holders, holder) {
			holders = append(holders, holder)
			if err := c.listVaults(holders); err != nil {
				return nil, fmt.Errorf("list the private copies: %w", err)
			}
		}
		if err := copyToVault(root, holder, file); err != nil {
			omissions = append(omissions, Omission{store.Text(file.Path), Uncopied, store.Text(plainCause(err))})
		}
	}
	return omissions, nil
}

// plainCause leaves out the name of the descriptor that a path was reached by.
func plainCause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

func (c *claim) listVaults(holders store.Paths) error {
	text, err := json.Marshal(holders)
	if err != nil {
		return err
	}
	return durable.WriteFile(hostPath(c.machine, vaultsFile), hostPath(c.machine, vaultsFile+".new"), text)
}

// inDir calls use with a directory of the machine. Its handle names that very
// directory until use returns, whatever is renamed meanwhile.
func inDir(root *sysroot.Root, path string, use func(dir *sysroot.Dir) error) error {
	cursor := root.Cursor(func(string) bool { return false })
	defer cursor.Close()
	dir, err := cursor.Dir(path)
	if err != nil {
		return err
	}
	return use(dir)
}

// inVault refuses a directory that someone else has put under the vault's name.
func inVault(root *sysroot.Root, holder string, use func(vault *sysroot.Dir) error) error {
	const othersAccess = 0o022
	return inDir(root, holder, func(dir *sysroot.Dir) error {
		vault, err := dir.Enter(vaultName)
		if err != nil {
			return err
		}
		defer vault.Close()
		if info := vault.Info(); int(info.UID) != os.Geteuid() || info.Mode&othersAccess != 0 {
			return fmt.Errorf("others can write to %s", vault.Path())
		}
		return use(vault)
	})
}

func makeVault(root *sysroot.Root, holder string) error {
	return inDir(root, holder, func(dir *sysroot.Dir) error {
		_, err := dir.Mkdir(vaultName)
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		if err != nil {
			return err
		}
		return dir.Sync()
	})
}

// openRegular follows no link, and waits for no FIFO.
func openRegular(dir *sysroot.Dir, name string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(filepath.Join(dir.Handle(), name), os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, errChanged
	}
	return file, info, nil
}

// copyToVault fails unless the file on the disk is still as the reading has it.
func copyToVault(root *sysroot.Root, holder string, was entry.Reading) error {
	var (
		source *os.File
		info   fs.FileInfo
	)
	parent, name := entry.Split(was.Path)
	err := inDir(root, parent, func(dir *sysroot.Dir) (err error) {
		source, info, err = openRegular(dir, name)
		return err
	})
	if sysroot.Missing(err) {
		return errChanged
	}
	if err != nil {
		return err
	}
	defer source.Close()
	if err := makeVault(root, holder); err != nil {
		return err
	}
	return inVault(root, holder, func(vault *sysroot.Dir) error {
		name := copyName(was.Path)
		hashed := sysroot.StampHash(entry.Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}) != was.Hash
		if !hashed {
			name += unhashed
		}
		hash, err := writeCopy(vault, name, source, info)
		if err != nil {
			return errors.Join(err, vault.Remove(name))
		}
		if hashed && hash != was.Hash {
			return errors.Join(errChanged, vault.Remove(name))
		}
		return vault.Sync()
	})
}

// writeCopy gives the copy its file's modification time, and returns the hash of its content.
func writeCopy(vault *sysroot.Dir, name string, source *os.File, info fs.FileInfo) (entry.Hash, error) {
	// The abort needs as much again, to write the file from the copy.
	if volume, _ := vault.Volume(); volume.Total > 0 && info.Size() > volume.Free/2 {
		return entry.Hash{}, errNoRoom
	}
	file, err := os.OpenFile(filepath.Join(vault.Handle(), name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return entry.Hash{}, err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.CopyN(io.MultiWriter(file, digest), source, info.Size()); err != nil {
		return entry.Hash{}, err
	}
	if err := os.Chtimes(file.Name(), time.Time{}, info.ModTime()); err != nil {
		return entry.Hash{}, err
	}
	return entry.Hash(digest.Sum(nil)), file.Sync()
}

// privateCopy is the former content of a fingerprint-only file.
type privateCopy struct {
	// content is mapped rather than read, since the file may be larger than memory.
	content []byte
	// modified is zero unless history knows the file by that time.
	modified time.Time
}

// openPrivateCopy fails if there is no sound copy of the file.
func openPrivateCopy(root *sysroot.Root, holder string, was entry.Entry) (found privateCopy, err error) {
	err = inVault(root, holder, func(vault *sysroot.Dir) error {
		file, info, err := openRegular(vault, copyName(was.Path))
		hashed := err == nil
		if !hashed {
			file, info, err = openRegular(vault, copyName(was.Path)+unhashed)
		}
		if err != nil {
			return err
		}
		defer file.Close()
		found.content, err = mapFile(file, info.Size())
		if err != nil {
			return err
		}
		if !hashed {
			found.modified = info.ModTime()
		}
		sound := !hashed || entry.Sum(found.content) == was.Hash
		if !sound || info.Size() != was.Size {
			found.close()
			return restore.Leftover{Path: was.Path, Reason: restore.Damaged}
		}
		return nil
	})
	return found, err
}

func mapFile(file *os.File, size int64) ([]byte, error) {
	if size == 0 {
		return []byte{}, nil // nothing can be mapped, and nil would mean that there is no copy
	}
	return unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_PRIVATE)
}

func (p privateCopy) close() {
	_ = unix.Munmap(p.content) // it fails only for an empty file, which was never mapped
}

// backdate gives a file that was put back the time by which history knows it.
func (p privateCopy) backdate(root *sysroot.Root, path string) error {
	if p.modified.IsZero() {
		return nil
	}
	parent, name := entry.Split(path)
	return inDir(root, parent, func(dir *sysroot.Dir) error {
		times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, unix.NsecToTimespec(p.modified.UnixNano())}
		return unix.UtimesNanoAt(unix.AT_FDCWD, filepath.Join(dir.Handle(), name), times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// eraseVaults durably removes every private copy that it can reach, and returns
// the vaults that are left because their filesystems are away or failing.
func (c *claim) eraseVaults() (left []Omission) {
	var holders store.Paths
	text, _ := os.ReadFile(hostPath(c.machine, vaultsFile))
	_ = json.Unmarshal(text, &holders) // most trials have no list
	c.makeWritable()
	for _, holder := range append(holders, Dir) {
		if err := eraseVault(c.machine.Root, filepath.Clean("/"+holder)); err != nil {
			left = append(left, Omission{store.Text(entry.Join(holder, vaultName)), Unerased, store.Text(plainCause(err))})
		}
	}
	return left
}

// eraseCopies is for a trial that has ended, and notes in its End what is left.
func (c *claim) eraseCopies(r *record) {
	left := c.eraseVaults()
	if c.awaitsMounts(left) {
		return
	}
	for _, omission := range left {
		r.End.Left = addOmission(r.End.Left, omission)
	}
}

// awaitsMounts reports whether some vaults may be out of reach only because the boot has not ended.
func (c *claim) awaitsMounts(left []Omission) bool {
	return len(left) > 0 && c.machine.Root.Live() && booting()
}

func eraseVault(root *sysroot.Root, holder string) error {
	var remounted *sysroot.ReadOnlyMount
	err := inDir(root, holder, func(dir *sysroot.Dir) error {
		info, err := dir.Stat(vaultName)
		switch {
		case err != nil:
			return err
		case !info.Exists() && holder != Dir && !dir.Info().MountPoint:
			return errors.New("its filesystem is not mounted")
		case !info.Exists():
			return nil
		}
		remounted = remountWritable(root.HostPath(holder))
		if err := os.RemoveAll(filepath.Join(dir.Handle(), vaultName)); err != nil {
			return err
		}
		return dir.Sync()
	})
	if remounted != nil {
		_ = remounted.PutBack() // it stays writable if others now write to it
	}
	return err
}
