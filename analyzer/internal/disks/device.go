package disks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/disks/block"
)

// device is a disk, a partition, an array or a mapping.
type device struct {
	name    string   // the kernel's
	mapping string   // device-mapper's name for it, if it is a mapping
	stack   []string // it, and all that it lies on
	size    uint64
	tags    map[string]string // blkid's
}

func (v *device) node() string    { return block.Node(v.name) }
func (v *device) content() string { return v.tags["TYPE"] }
func (v *device) uuid() string    { return v.tags["UUID"] }

// String returns the path that a person knows the device by.
func (v *device) String() string {
	if v.mapping != "" {
		return "/dev/mapper/" + v.mapping
	}
	return v.node()
}

// links returns the paths by which udev knows the device from what is written on it.
func (v *device) links() (paths []string) {
	for tag, key := range map[string]string{"UUID": "UUID", "LABEL": "LABEL", "PARTUUID": "PART_ENTRY_UUID", "PARTLABEL": "PART_ENTRY_NAME"} {
		if path, _ := block.Path(tag + "=" + v.tags[key]); v.tags[key] != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// is reports whether spec, as in fstab, names the device. A name like /dev/sda1
// never does: from a rescue system it may well be another disk.
func (v *device) is(spec string) bool {
	path, _ := block.Path(spec)
	return slices.Contains(v.links(), path) || slices.Contains(block.MappingPaths(v.mapping), path)
}

// sharesDisk reports whether two devices lie, at any depth, on the same one.
func (v *device) sharesDisk(other *device) bool {
	return slices.ContainsFunc(v.stack, func(name string) bool { return slices.Contains(other.stack, name) })
}

// devices returns those within the search that have something on them.
func (d *Disks) devices() (devices []*device, err error) {
	for _, name := range d.sysfs.Names() {
		if !d.sysfs.Readable(name) || !d.inSearch(name) {
			continue
		}
		v, err := d.probe(name)
		if err != nil {
			return nil, err
		} else if v.content() != "" {
			devices = append(devices, v)
		}
	}
	return devices, nil
}

func (d *Disks) inSearch(name string) bool {
	// No system is installed on these.
	for _, prefix := range []string{"ram", "zram", "sr"} {
		if strings.HasPrefix(name, prefix) {
			return false
		}
	}
	return len(d.only) == 0 || slices.ContainsFunc(d.sysfs.Stack(name), func(lower string) bool { return slices.Contains(d.only, lower) })
}

// probe asks blkid about a device once.
func (d *Disks) probe(name string) (*device, error) {
	if v := d.probed[name]; v != nil {
		return v, nil
	}
	const sector = 512
	sectors, _ := strconv.ParseUint(d.sysfs.Read(name, "size"), 10, 64)
	v := &device{name: name, mapping: d.sysfs.Read(name, "dm/name"), stack: d.sysfs.Stack(name), size: sectors * sector}
	var err error
	v.tags, err = blkid(v.node())
	if exitedWith(err, ambivalent) {
		d.note("passed over %v: it has the signatures of several filesystems", v)
	} else if err != nil && !exitedWith(err, nothingFound) {
		return nil, fmt.Errorf("probe %v: %w", v, err)
	}
	d.probed[name] = v
	return v, nil
}

// The exit statuses of blkid(8).
const nothingFound, ambivalent = 2, 8

func blkid(path string) (tags map[string]string, err error) {
	output, err := run("blkid", "-p", "-o", "export", path)
	return parseTags(output), err
}

// idle returns the devices with some content on which nothing runs yet.
func (d *Disks) idle(devices []*device, content string) []*device {
	return slices.DeleteFunc(slices.Clone(devices), func(v *device) bool {
		return v.content() != content || len(d.sysfs.Holders(v.name)) > 0
	})
}

// withUUID returns the devices that are parts of one array or one btrfs.
func withUUID(devices []*device, uuid string) []*device {
	return slices.DeleteFunc(slices.Clone(devices), func(v *device) bool { return v.uuid() != uuid })
}

func nodes(devices []*device) (paths []string) {
	for _, v := range devices {
		paths = append(paths, v.node())
	}
	return paths
}

// stop removes an array or a mapping that the search started, and so all that has
// since come to run on it: a host's udev starts things by itself.
func (d *Disks) stop(name string) (err error) {
	for _, upper := range slices.Backward(d.sysfs.Names()) {
		if upper != name && d.sysfs.Read(upper, "partition") == "" && slices.Contains(d.sysfs.Stack(upper), name) {
			_ = d.stop(upper) // if it stays, the removal below fails and says so
		}
	}
	switch mapping := d.sysfs.Read(name, "dm/name"); {
	case strings.HasPrefix(d.sysfs.Read(name, "dm/uuid"), "CRYPT-"):
		_, err = run("cryptsetup", "close", mapping)
	case mapping != "":
		_, err = run("dmsetup", "remove", "--retry", mapping)
	case d.sysfs.Read(name, "md/array_state") != "":
		_, err = run("mdadm", "--stop", block.Node(name))
	}
	return err
}
