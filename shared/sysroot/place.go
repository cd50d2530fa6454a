package sysroot

import (
	"errors"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// Where the kernel cannot exchange two names, Place takes several steps, and
// meanwhile keeps the former file under the staged name with this ending.
const formerSuffix = "-old"

// renameat2 is replaced by tests, to stand for a filesystem that takes no flags.
var renameat2 = unix.Renameat2

func (d *Dir) rename(name string, to *Dir, newName string, flags uint) error {
	return d.withRoom(func() error {
		if flags == 0 {
			return unix.Renameat(d.fd, name, to.fd, newName)
		}
		return renameat2(d.fd, name, to.fd, newName, flags)
	})
}

// Place gives name the file or tree that is called staged. Whatever had the name
// is then called staged, so nothing is lost, not even an edit that has just
// landed. This is one atomic step wherever the filesystem allows. If it fails or
// is cut short elsewhere, Mend brings it to one side.
func (d *Dir) Place(staged, name string) error {
	err := d.rename(staged, d, name, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.ENOENT) {
		err = d.rename(staged, d, name, unix.RENAME_NOREPLACE)
		if errors.Is(err, unix.EEXIST) {
			err = d.rename(staged, d, name, unix.RENAME_EXCHANGE)
		}
	}
	switch {
	case errors.Is(err, unix.EBUSY): // A file is mounted on the name.
		err = d.placeByCopy(staged, name)
	case errors.Is(err, unix.EINVAL): // NFS, many FUSE filesystems, and FAT before Linux 6.0.
		err = d.placeInSteps(staged, name)
	case errors.Is(err, unix.EXDEV): // The name is a directory in a lower layer of an overlayfs.
		err = d.placeInSteps(staged, name)
	}
	return d.fail("replace", name, err)
}

// placeInSteps leaves the name missing for a moment. The alternative, a rename
// onto the name, would destroy a file that an editor had just saved there.
func (d *Dir) placeInSteps(staged, name string) error {
	former := staged + formerSuffix
	err := d.moveTree(name, d, former)
	if errors.Is(err, unix.ENOENT) {
		return d.moveToNewName(staged, d, name)
	}
	if err != nil {
		return err
	}
	err = d.moveToNewName(staged, d, name)
	if err != nil {
		_ = d.moveToNewName(former, d, name) // If this fails too, Mend sees to it.
		return err
	}
	return d.rename(former, d, staged, 0)
}

// Move renames name to a name that does not exist in another directory of the same mount.
func (d *Dir) Move(name string, to *Dir, newName string) error {
	return d.fail("move", name, d.moveToNewName(name, to, newName))
}

// moveToNewName fails with EEXIST rather than replace anything. Without
// RENAME_NOREPLACE a hard link gives the same guarantee. Directories have no hard
// links, but a rename replaces only an empty one.
func (d *Dir) moveToNewName(name string, to *Dir, newName string) error {
	err := d.rename(name, to, newName, unix.RENAME_NOREPLACE)
	if !errors.Is(err, unix.EINVAL) {
		return err
	}
	err = unix.Linkat(d.fd, name, to.fd, newName, 0)
	if errors.Is(err, unix.EEXIST) {
		return err
	}
	if err != nil {
		return d.rename(name, to, newName, 0)
	}
	return unix.Unlinkat(d.fd, name, 0)
}

// Displace renames name to aside. A name that is gone already is no error.
func (d *Dir) Displace(name, aside string) error {
	err := d.moveTree(name, d, aside)
	if errors.Is(err, unix.ENOENT) {
		return nil
	}
	return d.fail("remove", name, err)
}

// moveTree renames name. Overlayfs refuses that for a directory of a lower
// layer, which is then made anew and has its contents moved one by one.
func (d *Dir) moveTree(name string, to *Dir, newName string) error {
	err := d.rename(name, to, newName, 0)
	if !errors.Is(err, unix.EXDEV) {
		return err
	}
	source, err := d.Enter(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.mkdirLike(newName, source)
	if err != nil {
		return err
	}
	defer target.Close()
	children, err := source.List()
	if err != nil {
		return err
	}
	for _, child := range children {
		err := source.moveTree(child, target, child)
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return unix.Unlinkat(d.fd, name, unix.AT_REMOVEDIR)
}

// mkdirLike makes and opens a directory with the metadata of another.
func (d *Dir) mkdirLike(name string, model *Dir) (*Dir, error) {
	var reading entry.Reading
	_, err := model.read(".", Info{Kind: entry.Dir}, 0, &reading)
	if err != nil {
		return nil, err
	}
	metadata := model.info.metadata()
	metadata.Xattrs = reading.Xattrs
	made, err := d.Mkdir(name)
	if err != nil {
		return nil, err
	}
	_, err = d.SetMetadata(name, made, metadata, false)
	if err != nil {
		return nil, err
	}
	return d.Enter(name)
}

// Mend ends a Place that was cut short between its steps. Afterwards the name is
// there, and the only other name is staged. It does nothing after any other Place.
func (d *Dir) Mend(staged, name string) error {
	former := staged + formerSuffix
	err := d.Remove(staged + partialSuffix)
	if err != nil {
		return err
	}
	kept, err := d.Stat(former)
	if err != nil || !kept.Exists() {
		return err
	}
	present, err := d.Stat(name)
	if err != nil {
		return err
	}
	if !present.Exists() {
		return d.Move(former, d, name)
	}
	mended, err := d.mendCopy(staged, name)
	if mended || err != nil {
		return d.fail("mend", name, err)
	}
	// The name has been given away, so the staged file is of no more use.
	err = d.removeAll(staged)
	if err != nil {
		return err
	}
	return d.Move(former, d, staged)
}

func (d *Dir) removeAll(name string) error {
	info, err := d.Stat(name)
	if err != nil {
		return err
	}
	if info.Kind != entry.Dir {
		return d.Remove(name)
	}
	dir, err := d.Enter(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	children, err := dir.List()
	if err != nil {
		return err
	}
	for _, child := range children {
		err := dir.removeAll(child)
		if err != nil {
			return err
		}
	}
	return d.Remove(name)
}
