package disks

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// What udev makes, and others read.
const (
	udevLinks = "/dev/disk"
	udevState = "/run/udev"
)

// standInForUdev publishes what blkid has found, on a host that has no udev.
// The checks need that to be sure that a disk is absent. So does grub-mkconfig, or
// it names the root /dev/sdb1, say, which holds only while the stick is plugged in.
func (d *Disks) standInForUdev() (withdraw func() error, err error) {
	if len(d.probed) == 0 || exists(udevLinks) || exists(udevState) {
		return func() error { return nil }, nil
	}
	withdraw = func() error { return errors.Join(os.RemoveAll(udevLinks), os.RemoveAll(udevState)) }
	err = os.MkdirAll(udevState+"/data", 0o755)
	for _, v := range d.probed {
		record := udevState + "/data/b" + d.sysfs.read(v.name, "dev")
		err = cmp.Or(err, os.WriteFile(record, []byte("E:ID_FS_TYPE="+v.content()+"\n"), 0o644))
		for _, link := range v.links() {
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(link), 0o755))
			// Of several devices with one name, any will do.
			if linkErr := os.Symlink("../../"+v.name, link); !errors.Is(linkErr, fs.ErrExist) {
				err = cmp.Or(err, linkErr)
			}
		}
	}
	return withdraw, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
