package check

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/block"
)

// sighting is the answer to whether a device will be there at boot.
type sighting struct {
	state   presence
	why     string // unless it is present
	fstype  string // if it is present and that is known
	depends []string
	// gone tells a device that is not there from a name that no device could have.
	gone bool
}

// within adds to a place what the sighting brings to a fault there.
func (s sighting) within(where place) place {
	where.absence = s.gone
	return where.with(s.depends...)
}

func isDevice(spec string) bool {
	_, ok := block.Path(spec)
	return ok
}

// findDevice looks for a device that is named as in fstab.
func (p *pass) findDevice(spec string) sighting { return p.findDeviceBehind(p.volumes(), spec) }

// findDeviceBehind is findDevice for a moment of boot when only the given volumes are open.
func (p *pass) findDeviceBehind(volumes []cryptVolume, spec string) sighting {
	name, _ := block.Path(spec)
	volume, mapped := strings.CutPrefix(name, "/dev/mapper/")
	if name == "/dev/root" || mapped && slices.ContainsFunc(p.volumes(), func(v cryptVolume) bool { return v.name == volume }) {
		return sighting{state: present}
	}
	if uuid, ok := strings.CutPrefix(name, block.ByUUID); ok && malformedUUID(uuid) {
		return sighting{state: missing, why: spec + " is not a whole UUID"}
	}
	disks := p.disks()
	if disks == nil {
		return sighting{why: "the machine's disks are not in view"}
	}
	live := p.checker.live
	if !live && isKernelName(name) {
		return sighting{why: "names like " + name + " differ from one system to the next"}
	}
	if device, ok := disks.Find(name); ok {
		return sighting{state: present, fstype: device.Type}
	}
	if live && p.exists(name) {
		return sighting{state: present}
	}
	if why := p.mayAppear(disks, volumes, name); why != "" {
		return sighting{why: why}
	}
	found := sighting{state: missing, gone: true, why: "no disk has " + spec}
	if name == spec {
		found.why = "there is no " + spec
	}
	if mapped {
		found.depends = []string{crypttabPath}
	}
	return found
}

// malformedUUID recognises a UUID of the usual five groups that has lost or gained characters.
func malformedUUID(uuid string) bool {
	groups := strings.Split(uuid, "-")
	return uuid == "" || len(groups) > 1 && len(groups[0]) == 8 && len(uuid) != 36
}

// isKernelName reports whether a name depends on the order in which devices are found.
func isKernelName(name string) bool {
	return strings.Count(name, "/") == 2 || hasAnyPrefix(name, "/dev/md/", "/dev/cciss/")
}

// mayAppear says why a device that is not seen now may yet be there at boot, if so.
func (p *pass) mayAppear(disks *block.Inventory, volumes []cryptVolume, name string) (why string) {
	live := p.checker.live
	written := hasAnyPrefix(name, block.ByUUID, block.ByLabel, block.ByPartUUID, block.ByPartLabel)
	switch {
	case strings.Contains(name, ":/dev/"):
		return "it is made of several devices"
	case hasAnyPrefix(name, "/dev/zram", "/dev/loop", "/dev/zvol/", "/dev/rbd", "/dev/drbd", "/dev/nbd", "/dev/bcache", "/dev/stratis/"):
		return "it is made as the machine runs"
	case isKernelName(name) && !hasAnyPrefix(name, "/dev/md", "/dev/dm-"):
		return ""
	case !live && strings.HasPrefix(name, "/dev/mapper/") && len(p.volumes()) == 0 && disks.Has(block.LUKS):
		return "the initramfs may give that name to an encrypted volume"
	case disks.Doubt != "":
		return disks.Doubt
	case !written && !strings.HasPrefix(name, "/dev/mapper/") && (disks.Probed || !live && strings.HasPrefix(name, "/dev/disk/")):
		return "only the machine's own udev gives that name"
	}
	for _, v := range volumes {
		if v.mayHoldFilesystem() && !v.isOpen(disks) {
			return "the encrypted volume " + quote(v.name) + " is not open"
		}
	}
	// A running machine has started all that it starts at boot, so there an idle
	// member beside busy ones is a spare.
	for _, kind := range [...]struct{ fstype, why string }{
		{block.LVM, "an LVM volume group is not active"},
		{block.RAID, "a RAID array is not assembled"},
	} {
		if held, idle := disks.Count(kind.fstype); idle > 0 && (!live || held == 0) {
			return kind.why
		}
	}
	return ""
}

// disks returns the machine's own disks, or nil if they are not in view.
func (p *pass) disks() *block.Inventory {
	return p.facts.disks.get(func() *block.Inventory {
		if p.checker.live || p.rootIsAttached() {
			return p.checker.attached()
		}
		// Whoever put a /dev/disk into the root meant it to be the machine's.
		return p.namedDisks()
	})
}

// rootIsAttached reports whether the machine's root filesystem is among the host's
// disks: it is mounted from one of them, or one has the UUID that its fstab gives.
// A label proves nothing, since every machine made from one image shares it.
func (p *pass) rootIsAttached() bool {
	// The top of a filesystem has a low inode number, and a bound directory does not.
	const highestTopInode = 256
	top, _ := p.Follow("/")
	mounted := top.MountPoint && top.Stamp.Inode <= highestTopInode
	name := p.rootName()
	unique := hasAnyPrefix(name, block.ByUUID, block.ByPartUUID)
	if !mounted && !unique {
		return false // and the host's disks are left alone
	}
	disks := p.checker.attached()
	return disks != nil && slices.ContainsFunc(disks.Devices, func(d block.Device) bool {
		return mounted && d.Number == top.Device || unique && slices.Contains(d.Names, name)
	})
}

// rootName returns the device that fstab gives for /, as a name under /dev.
func (p *pass) rootName() (name string) {
	if i := slices.IndexFunc(p.mounts(), func(m mount) bool { return m.point == "/" }); i >= 0 {
		name, _ = block.Path(p.mounts()[i].source)
	}
	return name
}

// namedDisks returns the devices that the root's own /dev names, if it has any by UUID.
func (p *pass) namedDisks() *block.Inventory {
	if uuids, _ := p.List(block.ByUUID); len(uuids) == 0 {
		return nil
	}
	disks := new(block.Inventory)
	for _, name := range append(p.glob("/dev/disk/by-*/*"), p.glob("/dev/mapper/*")...) {
		disks.Devices = append(disks.Devices, block.Device{Names: []string{name}})
	}
	return disks
}
