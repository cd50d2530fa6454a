package disks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/fstab"
)

// ErrHibernated stops a search before any journal is replayed. Even a read-only
// mount does that, and a system that then resumed would ruin its filesystems.
var ErrHibernated = errors.New("holds a hibernated system, which must not resume once its disks have been mounted")

// hibernated is blkid's word for swap that holds a system.
const hibernated = "swsuspend"

// refuseHibernated looks at swap devices, in whatever layer, and then for swap files.
func (d *Disks) refuseHibernated(ctx context.Context, devices []*device, filesystems []filesystem) error {
	for _, v := range devices {
		if v.content() == hibernated {
			return fmt.Errorf("%v %w", v, ErrHibernated)
		}
	}
	for _, f := range filesystems {
		if _, inUse := d.hostMountOf(f); inUse || f.content() == vfat {
			continue
		}
		if err := errors.Join(ctx.Err(), writeProtected(f.node(), func() error { return d.refuseSwapFiles(f) })); err != nil {
			return err
		}
	}
	return nil
}

// refuseSwapFiles mounts a filesystem without its journal. The device must refuse
// writes meanwhile, or ext4 would still free the deleted files that were open.
func (d *Disks) refuseSwapFiles(f filesystem) (err error) {
	options := f.mountOptions("")
	if f.content() != "ext2" { // which has no journal
		options += ",norecovery"
	}
	if unix.Mount(f.node(), d.dir, f.content(), mountFlags|unix.MS_RDONLY, options) != nil {
		return nil // the survey says what cannot be mounted
	}
	defer func() { err = errors.Join(err, unmount(d.dir)) }()
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return nil // likewise
	}
	defer root.Close()
	for _, name := range swapFiles(root) {
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if tags, _ := blkid(filepath.Join(d.dir, name)); tags["TYPE"] == hibernated {
			return fmt.Errorf("%s on %v %w", path.Join("/", name), f, ErrHibernated)
		}
	}
	return nil
}

// swapFiles returns those that an fstab on the filesystem names. Since that may be
// broken, or on another filesystem, it adds what is called swap near the top.
func swapFiles(root *os.Root) (names []string) {
	glob := func(patterns ...string) (all []string) {
		for _, pattern := range patterns {
			matches, _ := fs.Glob(root.FS(), pattern) // the patterns are well formed
			all = append(all, matches...)
		}
		return all
	}
	for _, table := range glob("etc/fstab", "*/etc/fstab") { // the second is in a subvolume
		top := path.Dir(path.Dir(table))
		for _, m := range fstab.Parse(readTable(root.Name(), "/"+table)) {
			if m.IsSwap() && !block.IsDevice(m.Source) {
				names = append(names, path.Join(top, m.Source))
			}
		}
	}
	return append(names, glob("*swap*", "*/*swap*")...)
}
