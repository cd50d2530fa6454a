package block

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Sysfs is the directory in which the kernel describes each block device, by
// names such as sda1 and dm-0. Whatever cannot be read there counts as empty.
type Sysfs string

// HostSysfs is the running kernel's.
const HostSysfs Sysfs = "/sys/class/block"

// Names returns those of all devices.
func (s Sysfs) Names() []string { return list(string(s)) }

// Read returns one of a device's attributes.
func (s Sysfs) Read(name, attribute string) string { return read(string(s), name, attribute) }

// Holders returns the arrays and mappings that run on a device.
func (s Sysfs) Holders(name string) []string { return list(string(s), name, "holders") }

// Readable reports whether a device is worth reading. A drive with no medium is not,
// nor a floppy drive, which takes seconds to say so, nor one of NVMe's hidden paths to a disk.
func (s Sysfs) Readable(name string) bool {
	return s.Read(name, "size") != "0" && s.Read(name, "hidden") != "1" && !strings.HasPrefix(name, "fd")
}

// Stack returns a device and all that it lies on, down to the disks.
func (s Sysfs) Stack(name string) []string {
	below := list(string(s), name, "slaves")
	if dir, err := filepath.EvalSymlinks(filepath.Join(string(s), name)); err == nil && s.Read(name, "partition") != "" {
		below = []string{filepath.Base(filepath.Dir(dir))}
	}
	stack := []string{name}
	for _, lower := range below {
		stack = append(stack, s.Stack(lower)...)
	}
	return stack
}

// NameOf returns the kernel's name for the device at a path.
func (s Sysfs) NameOf(path string) (string, error) {
	var st unix.Stat_t
	if err := unix.Stat(path, &st); err != nil {
		return "", &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if name := s.Numbered(st.Rdev); name != "" && st.Mode&unix.S_IFMT == unix.S_IFBLK {
		return name, nil
	}
	return "", fmt.Errorf("%s is not a disk or a partition", path)
}

// Numbered returns the name of the device with a number, or "".
func (s Sysfs) Numbered(number uint64) string {
	names := s.Names()
	if i := slices.IndexFunc(names, func(name string) bool { return s.number(name) == number }); i >= 0 {
		return names[i]
	}
	return ""
}

func (s Sysfs) number(name string) uint64 {
	var major, minor uint32
	_, _ = fmt.Sscanf(s.Read(name, "dev"), "%d:%d", &major, &minor) // no device is 0:0
	return unix.Mkdev(major, minor)
}

// UdevRecord returns the file in which udev keeps what it knows of a device.
func (s Sysfs) UdevRecord(name string) string { return "/run/udev/data/b" + s.Read(name, "dev") }

// UdevType starts the line of such a record that gives the device's content.
const UdevType = "E:ID_FS_TYPE="

// Node returns the path of the device that the kernel has a name for.
func Node(name string) string { return "/dev/" + strings.ReplaceAll(name, "!", "/") }

// MappingPaths returns the paths of a mapping, by device-mapper's name for it, which may be empty.
func MappingPaths(mapping string) (paths []string) {
	if mapping == "" {
		return nil
	}
	paths = []string{"/dev/mapper/" + mapping}
	// LVM joins group and volume with a dash, and doubles those within either.
	if group, volume, ok := strings.Cut(strings.ReplaceAll(mapping, "--", "\x00"), "-"); ok {
		paths = append(paths, strings.ReplaceAll("/dev/"+group+"/"+volume, "\x00", "-"))
	}
	return paths
}

func list(path ...string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(path...))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func read(path ...string) string {
	text, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(text))
}
