package disks

import (
	"cmp"
	"errors"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// Mount mounts a system read-only, with its separate parts, and returns where.
// A part that cannot be had is noted, and done without.
func (d *Disks) Mount(s *System) (dir string, err error) {
	if dir, err = d.newMountPoint(); err != nil {
		return "", err
	}
	if err := d.mountUntilClose(s.root, dir); err != nil {
		return "", err
	}
	used := map[*volume]bool{}
	for _, p := range s.parts {
		point, err := mountPoint(dir, p.point)
		switch {
		case len(p.candidates) == 0 && !p.listed:
		case p.guessed && !p.listed && (err != nil || used[p.candidates[0]]):
		case len(p.candidates) == 0:
			d.note("did not mount %s: no disk has what fstab names for it", p.point)
		case len(p.candidates) > 1:
			d.note("did not mount %s: it could be any of %v; mount it from the shell", p.point, p.candidates)
		default:
			if err == nil {
				err = d.mountUntilClose(p.candidates[0], point)
			}
			if used[p.candidates[0]] = true; err != nil {
				d.note("did not mount %s: %v", p.point, err)
			} else if p.guessed {
				d.note("took %v for %s, by what is on it", p.candidates[0], p.point)
			}
		}
	}
	if err := d.adoptNames(dir); err != nil {
		d.note("could not %v", err)
	}
	return dir, nil
}

func (d *Disks) mountUntilClose(v *volume, dir string) error {
	unmount, err := d.mount(v.filesystem, v.subvolume.path, dir)
	if err == nil {
		d.undo = append(d.undo, unmount)
	}
	return err
}

// mountPoint returns where a directory of the system at dir is on the host. No
// link in the system can lead it elsewhere.
func mountPoint(dir, point string) (string, error) {
	root, err := sysroot.Open(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if point, err = root.Resolve(point); err != nil {
		return "", err
	}
	if info, err := root.Stat(point); err != nil || info.Kind != entry.Dir || point == "/" {
		return "", cmp.Or(err, errors.New("there is no such directory"))
	}
	return root.HostPath(point), nil
}
