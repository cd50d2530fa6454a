package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/durable"
	"smartconfig/shared/machine"
	"smartconfig/shared/reserve"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// Dir is where a machine keeps its trial. No other directory is sure to be on
// the root filesystem and outside the scope.
const Dir = "/.smartconfig-trial"

// The names in Dir.
const (
	recordFile  = "record"
	copyDir     = "copy"
	runningFile = "running"  // what was in use when the trial was armed
	vaultsFile  = "vaults"   // the other filesystems that have private copies
	watcherFile = "watcher-" // and the id; its watcher holds a lock on it
)

// pollEvery is how often the record is looked at, since there is no waiting for it to change.
const pollEvery = 50 * time.Millisecond

// claimPatience is far longer than a claim is held, unless a command is being run.
const claimPatience = 15 * time.Second

var errLocked = errors.New("another sc is still working on the trial")

// claim is the right to change Dir: an flock on the directory itself, which
// needs no writable disk, and which only its owner can open.
type claim struct {
	machine *machine.Machine
	dir     *os.File
	// remounted is the root filesystem, if that had to be made writable.
	remounted *sysroot.ReadOnlyMount
}

func hostPath(m *machine.Machine, name string) string {
	return filepath.Join(m.Root.HostPath(Dir), name)
}

// takeClaim fails with fs.ErrNotExist if there is no Dir.
func takeClaim(m *machine.Machine, patience time.Duration) (*claim, error) {
	path := hostPath(m, "")
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	c := &claim{machine: m, dir: dir}
	m.Root.Reserves().Add(c.copyHome().Dir)
	if durable.Lock(dir, durable.Exclusive, patience) != nil {
		c.release()
		return nil, errLocked
	}
	err = c.check()
	if errors.Is(err, sysroot.ErrSwapped) {
		c.release()
		return takeClaim(m, patience)
	}
	if err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

// check makes sure that the last holder has not removed the directory, and that
// nobody else can have put commands in it, or a way out of the root.
func (c *claim) check() error {
	held, err := c.dir.Stat()
	if err != nil {
		return err
	}
	if now, err := os.Lstat(c.dir.Name()); err != nil || !os.SameFile(held, now) {
		return sysroot.ErrSwapped
	}
	const othersWrite = 0o022
	owner := int(held.Sys().(*syscall.Stat_t).Uid)
	private := owner == os.Geteuid() && held.Mode()&othersWrite == 0
	if c.machine.Root.Live() && !private {
		return fmt.Errorf("%w: others can write to %s", ErrDamaged, c.dir.Name())
	}
	return filepath.WalkDir(c.dir.Name(), func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be listed fails when it is used.
		case d.IsDir() && path == c.sparesDir():
			return fs.SkipDir // Some spares are links, and none is ever followed.
		case !d.IsDir() && !d.Type().IsRegular():
			return fmt.Errorf("%w: %s is not a regular file", ErrDamaged, path)
		}
		return nil //nolint:nilerr // see the first case
	})
}

func (c *claim) release() {
	durable.Release(c.dir)
	if c.remounted != nil {
		_ = c.remounted.PutBack() // it stays writable if others now write to it
	}
}

// await reports whether something came to hold in time.
func await(patience time.Duration, holds func() bool) bool {
	for began := time.Now(); !holds(); time.Sleep(pollEvery) {
		if time.Since(began) >= patience {
			return false
		}
	}
	return true
}

// makeWritable lasts until release. Early in a boot, the root is still read-only.
func (c *claim) makeWritable() {
	if mount := remountWritable(c.dir.Name()); mount != nil {
		c.remounted = mount
	}
}

// remountWritable returns the mount that it has made writable for a host path, if any.
func remountWritable(host string) *sysroot.ReadOnlyMount {
	if volume, _ := sysroot.VolumeAt(host); !volume.ReadOnly {
		return nil
	}
	mount := sysroot.FindReadOnlyMount(host)
	if mount.MakeWritable() != nil {
		return nil // the write that follows fails too, and says why
	}
	return &mount
}

func (c *claim) copyHome() store.Home { return store.Home{Dir: hostPath(c.machine, copyDir)} }

// save durably replaces the record, all or nothing.
func (c *claim) save(r *record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	c.makeWritable()
	if err := c.write(text); err != nil {
		return fmt.Errorf("write %s: %w", hostPath(c.machine, recordFile), err)
	}
	return nil
}

func (c *claim) write(text []byte) error {
	const name = recordFile + ".new"
	dir := int(c.dir.Fd())
	staged := hostPath(c.machine, name)
	_ = os.Remove(staged) // only a crash leaves one
	reserves := c.machine.Root.Reserves()
	fd, err := reserves.Create(dir, name, text)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), staged)
	defer file.Close()
	// A second sync can succeed although the first lost the data, so this one is outside the retry.
	if err := file.Sync(); err != nil {
		return err
	}
	return reserves.Retry(dir, func() error {
		return durable.Install(context.Background(), file, hostPath(c.machine, recordFile))
	})
}

// keepReserve gives spares to a copy that has none: there was no room for them
// when the trial was armed, or it was armed by a release that kept only a ballast.
func (c *claim) keepReserve() {
	if _, err := os.Lstat(c.sparesDir()); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	view, err := c.copyHome().Read()
	if err != nil {
		return // an abort reports that
	}
	defer view.Close()
	view.KeepReserve()
}

func (c *claim) sparesDir() string { return filepath.Join(c.copyHome().Dir, reserve.Spares) }

// dropRecord turns Dir into debris.
func (c *claim) dropRecord() error {
	c.makeWritable()
	if err := os.Remove(hostPath(c.machine, recordFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.SyncDir(c.dir.Name())
}

// remove ends the claim's use, but does not release it.
func (c *claim) remove() error {
	if err := c.dropRecord(); err != nil {
		return err
	}
	left := c.eraseVaults()
	if c.awaitsMounts(left) {
		return nil // the next sc finds debris, and tries again
	}
	return os.RemoveAll(c.dir.Name())
}
