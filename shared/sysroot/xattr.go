package sysroot

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// MaxXattrBytes bounds the names and values of one path's extended attributes.
const MaxXattrBytes = 256 << 10

// maxXattrCall is the most that the kernel returns for one value or one list.
const maxXattrCall = 64 << 10

// attributed is a file whose extended attributes can be reached.
type attributed interface {
	list(buffer []byte) (int, error)
	get(name string, buffer []byte) (int, error)
	set(name string, value []byte) error
	remove(name string) error
}

type openFile int

func (f openFile) list(b []byte) (int, error)          { return unix.Flistxattr(int(f), b) }
func (f openFile) get(n string, b []byte) (int, error) { return unix.Fgetxattr(int(f), n, b) }
func (f openFile) set(n string, v []byte) error        { return unix.Fsetxattr(int(f), n, v, 0) }
func (f openFile) remove(n string) error               { return unix.Fremovexattr(int(f), n) }

// namedFile is one that cannot be opened: a link, or a file we may not read.
type namedFile string

func (f namedFile) list(b []byte) (int, error)          { return unix.Llistxattr(string(f), b) }
func (f namedFile) get(n string, b []byte) (int, error) { return unix.Lgetxattr(string(f), n, b) }
func (f namedFile) set(n string, v []byte) error        { return unix.Lsetxattr(string(f), n, v, 0) }
func (f namedFile) remove(n string) error               { return unix.Lremovexattr(string(f), n) }

// derived reports whether the kernel computes an attribute from others: xfs
// lists each ACL a second time, and EVM signs the inode itself.
func derived(name string) bool {
	return strings.HasPrefix(name, "trusted.SGI_ACL_") || name == "security.evm"
}

func readXattrs(file attributed) ([]entry.Xattr, error) {
	list, err := fetch(file.list)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return nil, nil
	}
	if err != nil || list == "" {
		return nil, err
	}
	var xattrs []entry.Xattr
	total := len(list)
	for name := range strings.SplitSeq(strings.TrimSuffix(list, "\x00"), "\x00") {
		if derived(name) {
			continue
		}
		value, err := fetch(func(buffer []byte) (int, error) { return file.get(name, buffer) })
		if errors.Is(err, unix.ENODATA) || errors.Is(err, unix.EACCES) {
			continue // removed meanwhile, or on a file that we may not read
		}
		if err != nil {
			return nil, err
		}
		total += len(value)
		if total > MaxXattrBytes {
			return nil, fmt.Errorf("extended attributes exceed the limit of %d KiB", MaxXattrBytes>>10)
		}
		xattrs = append(xattrs, entry.Xattr{Name: name, Value: value})
	}
	entry.SortXattrs(xattrs)
	return xattrs, nil
}

// fetch runs a call that reports its result's size when given no buffer.
func fetch(call func(buffer []byte) (int, error)) (string, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	if errors.Is(err, unix.ERANGE) { // it grew in between
		buffer = make([]byte, maxXattrCall)
		size, err = call(buffer)
	}
	if err != nil {
		return "", err
	}
	return string(buffer[:size]), nil
}

// writeXattrs makes the file's attributes those of want, dropping what it
// inherited from its directory, and returns those that it had. Where want has
// no SELinux label the present one stays: the kernel lets no label be removed.
func writeXattrs(file attributed, want entry.Metadata) ([]entry.Xattr, error) {
	present, err := readXattrs(file)
	if err != nil {
		return nil, err
	}
	for _, x := range entry.ChangedXattrs(entry.Metadata{Xattrs: present}, want) {
		if _, wanted := want.Xattr(x.Name); wanted {
			err = file.set(x.Name, []byte(x.Value))
		} else if x.Name != entry.SELinuxLabel {
			err = file.remove(x.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("attribute %s: %w", x.Name, err)
		}
	}
	return present, nil
}
