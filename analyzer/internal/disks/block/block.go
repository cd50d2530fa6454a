// Package block lists a host's block devices by the names that fstab, crypttab
// and kernel command lines use for them.
//
// It asks udev where there is one, and otherwise reads superblocks and partition
// tables itself. An inventory says when it may have missed something, so that
// "not found" is never mistaken for "not there". Nothing is written or activated.
package block

import (
	"slices"
	"strconv"
	"strings"
)

// Device is one disk, partition or mapping.
type Device struct {
	// Names are its paths under /dev, in the form that Path returns.
	Names []string
	// Number is its device number, as stat gives it for the files on it.
	Number uint64
	// Type is blkid's word for its content; empty if that is not known.
	Type string
	// Held is set if a mapping or an array is running on top of it.
	Held bool
}

// The types of device that hold other devices.
const (
	LUKS = "crypto_LUKS"
	LVM  = "LVM2_member"
	RAID = "linux_raid_member"
)

// Inventory is the devices of one host at one moment.
type Inventory struct {
	Devices []Device
	// Probed is set if there was no udev to ask. Names by id, by path and the
	// like are then not known.
	Probed bool
	// Doubt, if not empty, says why a UUID or label may have been missed.
	Doubt string
}

// Find returns the device that has a name.
func (inv *Inventory) Find(name string) (Device, bool) {
	i := slices.IndexFunc(inv.Devices, func(d Device) bool { return slices.Contains(d.Names, name) })
	if i < 0 {
		return Device{}, false
	}
	return inv.Devices[i], true
}

// Has reports whether there is a device of a type.
func (inv *Inventory) Has(fstype string) bool {
	held, idle := inv.Count(fstype)
	return held+idle > 0
}

// Count returns how many devices of a type are held, and how many are idle.
func (inv *Inventory) Count(fstype string) (held, idle int) {
	for _, d := range inv.Devices {
		if d.Type == fstype && d.Held {
			held++
		} else if d.Type == fstype {
			idle++
		}
	}
	return held, idle
}

// The directories in which udev names devices by what is written on them.
const (
	ByUUID      = "/dev/disk/by-uuid/"
	ByLabel     = "/dev/disk/by-label/"
	ByPartUUID  = "/dev/disk/by-partuuid/"
	ByPartLabel = "/dev/disk/by-partlabel/"
)

// Path returns the name under /dev of a device given as a path or as a tag, such
// as UUID=x or LABEL="y". It fails for anything else.
func Path(spec string) (path string, ok bool) {
	if strings.HasPrefix(spec, "/dev/") {
		return spec, true
	}
	tag, value, ok := strings.Cut(spec, "=")
	quoted := strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'")
	if n := len(value); quoted && n >= 2 && value[0] == value[n-1] {
		value = value[1 : n-1]
	}
	switch tag {
	case "UUID", "LABEL", "PARTUUID", "PARTLABEL", "ID":
		return "/dev/disk/by-" + strings.ToLower(tag) + "/" + encode(value), ok
	}
	return "", false
}

// encode escapes a label as udev does in the name of a link.
func encode(value string) string {
	var out strings.Builder
	for _, c := range []byte(value) {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		digit := c >= '0' && c <= '9'
		if letter || digit || c >= 0x80 || strings.IndexByte("#+-.:=@_", c) >= 0 {
			out.WriteByte(c)
		} else {
			out.WriteString(`\x` + strconv.FormatUint(0x100|uint64(c), 16)[1:])
		}
	}
	return out.String()
}

// IsDevice reports whether spec names a device, by a path or by a tag.
func IsDevice(spec string) bool {
	_, ok := Path(spec)
	return ok
}
