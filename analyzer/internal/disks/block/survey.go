package block

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Survey lists the devices of the host whose /dev, /sys and /run are under dir.
// It returns nil if there is no view of them, as in most containers.
func Survey(dir string) *Inventory {
	s := survey{dir: dir, sysfs: Sysfs(dir) + HostSysfs, devices: map[string]*Device{}}
	kernelNames := s.sysfs.Names()
	for _, name := range kernelNames {
		s.describe(name)
	}
	s.addLinks("/dev/mapper")
	s.addLinks("/dev/md")

	inventory := &Inventory{Probed: len(list(dir, ByUUID)) == 0}
	for _, kind := range list(dir, "/dev/disk") {
		s.addLinks("/dev/disk/" + kind)
	}
	if inventory.Probed {
		if len(kernelNames) == 0 {
			return nil
		}
		inventory.Doubt = s.probeAll(kernelNames)
	}
	for _, name := range slices.Sorted(maps.Keys(s.devices)) {
		inventory.Devices = append(inventory.Devices, *s.devices[name])
	}
	return inventory
}

type survey struct {
	dir     string
	sysfs   Sysfs
	devices map[string]*Device // by the kernel's name
}

func (s *survey) device(name string) *Device {
	if s.devices[name] == nil {
		s.devices[name] = &Device{Names: []string{Node(name)}}
	}
	return s.devices[name]
}

func (s *survey) describe(name string) {
	d := s.device(name)
	d.Number, d.Held = s.sysfs.number(name), len(s.sysfs.Holders(name)) > 0
	d.Names = append(d.Names, MappingPaths(s.sysfs.Read(name, "dm/name"))...)
	for line := range strings.SplitSeq(read(s.dir, s.sysfs.UdevRecord(name)), "\n") {
		if link, ok := strings.CutPrefix(line, "S:"); ok {
			d.Names = append(d.Names, "/dev/"+link)
		} else if fstype, ok := strings.CutPrefix(line, UdevType); ok {
			d.Type = fstype
		}
	}
}

func (s *survey) addLinks(dir string) {
	for _, name := range list(s.dir, dir) {
		link := dir + "/" + name
		target, err := os.Readlink(filepath.Join(s.dir, link))
		if err != nil {
			target = name // without udev a mapping is a node of its own
		}
		d := s.device(filepath.Base(target))
		d.Names = append(d.Names, link)
	}
}
