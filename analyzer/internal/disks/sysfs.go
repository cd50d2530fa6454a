package disks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// sysfs is the directory in which the kernel describes each block device, by
// names such as sda1 and dm-0. Whatever cannot be read there counts as empty.
type sysfs string

func (s sysfs) list(path ...string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(string(s), filepath.Join(path...)))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func (s sysfs) read(name, attribute string) string {
	text, _ := os.ReadFile(filepath.Join(string(s), name, attribute))
	return strings.TrimSpace(string(text))
}

// holders returns the arrays and mappings that run on a device.
func (s sysfs) holders(name string) []string { return s.list(name, "holders") }

// stack returns a device and all that it lies on, down to the disks.
func (s sysfs) stack(name string) []string {
	below := s.list(name, "slaves")
	if dir, err := filepath.EvalSymlinks(filepath.Join(string(s), name)); err == nil && s.read(name, "partition") != "" {
		below = []string{filepath.Base(filepath.Dir(dir))}
	}
	stack := []string{name}
	for _, lower := range below {
		stack = append(stack, s.stack(lower)...)
	}
	return stack
}

// nameOf returns the kernel's name for the device at a path.
func (s sysfs) nameOf(path string) (string, error) {
	var st unix.Stat_t
	if err := unix.Stat(path, &st); err != nil {
		return "", &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	if name := s.numbered(st.Rdev); name != "" && st.Mode&unix.S_IFMT == unix.S_IFBLK {
		return name, nil
	}
	return "", fmt.Errorf("%s is not a disk or a partition", path)
}

// numbered returns the name of the device with a number, or "".
func (s sysfs) numbered(number uint64) string {
	names, wanted := s.list(), fmt.Sprintf("%d:%d", unix.Major(number), unix.Minor(number))
	if i := slices.IndexFunc(names, func(name string) bool { return s.read(name, "dev") == wanted }); i >= 0 {
		return names[i]
	}
	return ""
}

func nodeOf(name string) string { return "/dev/" + strings.ReplaceAll(name, "!", "/") }
