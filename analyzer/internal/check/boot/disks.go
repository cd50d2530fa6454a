package boot

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/crypttab"
	"smartconfig/shared/fstab"
)

// sighting is the answer to whether a device will be there at boot.
type sighting struct {
	state   check.Presence
	why     conf.Fault // unless it is present
	fstype  string     // if it is present and that is known
	depends []string
	// gone tells a device that is not there from a name that no device could have.
	gone bool
}

// within adds to a place what the sighting brings to a fault there.
func (s sighting) within(where check.Place) check.Place {
	where.Absence = s.gone
	return where.With(s.depends...)
}

// findDevice looks for a device that is named as in fstab.
func findDevice(p *check.Pass, spec string) sighting {
	return findDeviceBehind(p, cryptVolumes(p), spec)
}

// findDeviceBehind is findDevice for a moment of boot when only the given volumes are open.
func findDeviceBehind(p *check.Pass, volumes []crypttab.Volume, spec string) sighting {
	name, _ := block.Path(spec)
	volume, mapped := strings.CutPrefix(name, "/dev/mapper/")
	listed := mapped && slices.ContainsFunc(cryptVolumes(p), func(v crypttab.Volume) bool { return v.Name == volume })
	if listed || name == "/dev/root" {
		return sighting{state: check.Present}
	}
	if uuid, ok := strings.CutPrefix(name, block.ByUUID); ok && malformedUUID(uuid) {
		return sighting{state: check.Missing, why: conf.Faultf("device/partial-uuid", "%s is not a whole UUID", spec)}
	}
	disks := machineDisks(p)
	if disks == nil {
		return sighting{why: conf.Faultf("device/not-in-view", "the machine's disks are not in view")}
	}
	live := p.Live()
	if !live && isKernelName(name) {
		return sighting{why: conf.Faultf("device/kernel-name", "names like %s differ from one system to the next", name)}
	}
	if device, ok := disks.Find(name); ok {
		return sighting{state: check.Present, fstype: device.Type}
	}
	if live && p.Exists(name) {
		return sighting{state: check.Present}
	}
	if why := mayAppear(p, disks, volumes, name); why.Found() {
		return sighting{why: why}
	}
	if !live && bootedWith(p, spec) {
		return sighting{why: conf.Faultf("device/not-attached", "the last good boot had %s, so its disk is either lost or not attached here", spec)}
	}
	found := sighting{state: check.Missing, gone: true, why: conf.Faultf("device/absent", "no disk has %s", spec)}
	if name == spec {
		found.why = conf.Faultf("device/absent-node", "there is no %s", spec)
	}
	if mapped {
		found.depends = []string{crypttab.Path}
	}
	return found
}

// bootedWith reports whether the last good boot needed a device besides its root. A
// rescue system is often given only the root disk, so its absence there proves nothing.
func bootedWith(p *check.Pass, spec string) (needed bool) {
	p.Earlier([]string{fstab.Path, crypttab.Path}, func(then *check.Pass, booted bool) {
		mounted := slices.ContainsFunc(then.Mounts(), func(m fstab.Mount) bool { return m.Source == spec && m.Point != "/" && !m.Optional() })
		opened := slices.ContainsFunc(cryptVolumes(then), func(v crypttab.Volume) bool {
			optional := slices.Contains(v.Options, "nofail") || slices.Contains(v.Options, "noauto")
			return v.Device == spec && !optional
		})
		if booted {
			needed = mounted || opened
		}
	})
	return needed
}

// malformedUUID recognises a UUID of the usual five groups that has lost or gained characters.
func malformedUUID(uuid string) bool {
	if uuid == "" {
		return true
	}
	groups := strings.Split(uuid, "-")
	return len(groups) > 1 && len(groups[0]) == 8 && len(uuid) != 36
}

// isKernelName reports whether a name depends on the order in which devices are found.
func isKernelName(name string) bool {
	return strings.Count(name, "/") == 2 || conf.HasAnyPrefix(name, "/dev/md/", "/dev/cciss/")
}

// mayAppear says why a device that is not seen now may yet be there at boot, if so.
func mayAppear(p *check.Pass, disks *block.Inventory, volumes []crypttab.Volume, name string) (why conf.Fault) {
	live := p.Live()
	written := conf.HasAnyPrefix(name, block.ByUUID, block.ByLabel, block.ByPartUUID, block.ByPartLabel)
	otherHostsName := !live && strings.HasPrefix(name, "/dev/disk/")
	udevUnseen := disks.Probed || otherHostsName
	switch {
	case strings.Contains(name, ":/dev/"):
		return conf.Faultf("device/several", "it is made of several devices")
	case conf.HasAnyPrefix(name, "/dev/zram", "/dev/loop", "/dev/zvol/", "/dev/rbd", "/dev/drbd", "/dev/nbd", "/dev/bcache", "/dev/stratis/"):
		return conf.Faultf("device/made-at-runtime", "it is made as the machine runs")
	case isKernelName(name) && !conf.HasAnyPrefix(name, "/dev/md", "/dev/dm-"):
		return conf.Fault{}
	case !live && strings.HasPrefix(name, "/dev/mapper/") && len(cryptVolumes(p)) == 0 && disks.Has(block.LUKS):
		return conf.Faultf("device/named-by-initramfs", "the initramfs may give that name to an encrypted volume")
	case disks.Doubt != "":
		return conf.Faultf("device/unread", "%s", conf.Prose(disks.Doubt))
	case !written && !strings.HasPrefix(name, "/dev/mapper/") && udevUnseen:
		return conf.Faultf("device/named-by-udev", "only the machine's own udev gives that name")
	}
	for _, v := range volumes {
		if mayHoldFilesystem(v) && !isOpen(v, disks) {
			return conf.Faultf("device/volume-closed", "the encrypted volume %s is not open", conf.Quote(v.Name))
		}
	}
	// A running machine has started all that it starts at boot, so there an idle
	// member beside busy ones is a spare.
	for _, kind := range [...]struct {
		fstype string
		why    conf.Fault
	}{
		{block.LVM, conf.Faultf("device/lvm-inactive", "an LVM volume group is not active")},
		{block.RAID, conf.Faultf("device/raid-inactive", "a RAID array is not assembled")},
	} {
		held, idle := disks.Count(kind.fstype)
		spares := live && held > 0
		if idle > 0 && !spares {
			return kind.why
		}
	}
	return conf.Fault{}
}

// machineDisks returns the machine's own disks, or nil if they are not in view.
func machineDisks(p *check.Pass) *block.Inventory {
	return check.Remember(p, "disks", func() *block.Inventory {
		if p.Live() || rootIsAttached(p) {
			return p.HostDisks()
		}
		// Whoever put a /dev/disk into the root meant it to be the machine's.
		return namedDisks(p)
	})
}

// rootIsAttached reports whether the machine's root filesystem is among the host's
// disks: it is mounted from one of them, or one has the UUID that its fstab gives.
// A label proves nothing, since every machine made from one image shares it.
func rootIsAttached(p *check.Pass) bool {
	// The top of a filesystem has a low inode number, and a bound directory does not.
	const highestTopInode = 256
	top, _ := p.Follow("/")
	mounted := top.MountPoint && top.Stamp.Inode <= highestTopInode
	name := rootName(p)
	unique := conf.HasAnyPrefix(name, block.ByUUID, block.ByPartUUID)
	if !mounted && !unique {
		return false // and the host's disks are left alone
	}
	disks := p.HostDisks()
	return disks != nil && slices.ContainsFunc(disks.Devices, func(d block.Device) bool {
		if mounted && d.Number == top.Device {
			return true
		}
		return unique && slices.Contains(d.Names, name)
	})
}

// rootName returns the device that fstab gives for /, as a name under /dev.
func rootName(p *check.Pass) (name string) {
	if i := slices.IndexFunc(p.Mounts(), func(m fstab.Mount) bool { return m.Point == "/" }); i >= 0 {
		name, _ = block.Path(p.Mounts()[i].Source)
	}
	return name
}

// namedDisks returns the devices that the root's own /dev names, if it has any by UUID.
func namedDisks(p *check.Pass) *block.Inventory {
	if uuids, _ := p.List(block.ByUUID); len(uuids) == 0 {
		return nil
	}
	disks := new(block.Inventory)
	for _, name := range append(p.Files("/dev/disk/by-*/*"), p.Files("/dev/mapper/*")...) {
		disks.Devices = append(disks.Devices, block.Device{Names: []string{name}})
	}
	return disks
}
