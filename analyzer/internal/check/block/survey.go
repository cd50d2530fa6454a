package block

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Survey lists the devices of the host whose /dev, /sys and /run are under dir.
// It returns nil if there is no view of them, as in most containers.
func Survey(dir string) *Inventory {
	s := survey{dir: dir, devices: map[string]*Device{}}
	kernelNames := s.list("/sys/class/block")
	for _, name := range kernelNames {
		s.describe(name)
	}
	s.addLinks("/dev/mapper")
	s.addLinks("/dev/md")

	inventory := &Inventory{Probed: len(s.list(ByUUID)) == 0}
	for _, kind := range s.list("/dev/disk") {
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
	devices map[string]*Device // by the kernel's name
}

// Whatever cannot be listed or read counts as empty.

func (s *survey) list(dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, dir))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func (s *survey) read(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, filepath.Join(path...)))
	return strings.TrimSpace(string(text))
}

func (s *survey) attribute(name, attribute string) string {
	return s.read("/sys/class/block", name, attribute)
}

func (s *survey) device(name string) *Device {
	if s.devices[name] == nil {
		s.devices[name] = &Device{Names: []string{"/dev/" + strings.ReplaceAll(name, "!", "/")}}
	}
	return s.devices[name]
}

func (s *survey) describe(name string) {
	d := s.device(name)
	number := s.attribute(name, "dev")
	var major, minor uint32
	if _, err := fmt.Sscanf(number, "%d:%d", &major, &minor); err == nil {
		d.Number = unix.Mkdev(major, minor)
	}
	d.Held = len(s.list("/sys/class/block/"+name+"/holders")) > 0
	if mapping := s.attribute(name, "dm/name"); mapping != "" {
		d.Names = append(d.Names, "/dev/mapper/"+mapping)
		// LVM joins group and volume with a dash, and doubles those within either.
		if group, volume, ok := strings.Cut(strings.ReplaceAll(mapping, "--", "\x00"), "-"); ok {
			d.Names = append(d.Names, strings.ReplaceAll("/dev/"+group+"/"+volume, "\x00", "-"))
		}
	}
	for line := range strings.SplitSeq(s.read("/run/udev/data", "b"+number), "\n") {
		if link, ok := strings.CutPrefix(line, "S:"); ok {
			d.Names = append(d.Names, "/dev/"+link)
		} else if fstype, ok := strings.CutPrefix(line, "E:ID_FS_TYPE="); ok {
			d.Type = fstype
		}
	}
}

func (s *survey) addLinks(dir string) {
	for _, name := range s.list(dir) {
		link := dir + "/" + name
		target, err := os.Readlink(filepath.Join(s.dir, link))
		if err != nil {
			target = name // without udev a mapping is a node of its own
		}
		d := s.device(filepath.Base(target))
		d.Names = append(d.Names, link)
	}
}
