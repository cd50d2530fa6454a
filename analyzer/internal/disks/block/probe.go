package block

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/unix"
)

// headSize reaches past the deepest superblock, that of btrfs at 64 KiB.
const headSize = 68 << 10

// probeAll reads what udev would have, and says why that may not be everything.
func (s *survey) probeAll(names []string) (doubt string) {
	for _, name := range names {
		if !s.sysfs.Readable(name) {
			continue
		}
		d := s.device(name)
		head, err := s.head(d.Names[0])
		if err != nil {
			doubt = "there is no udev, and " + d.Names[0] + " cannot be read"
			continue
		}
		content := identify(head)
		d.Type = content.fstype
		d.name(ByUUID, content.uuid)
		d.name(ByLabel, content.label)
		if content.fstype == "" && !s.namePartitions(name, names, head) && !d.Held && !blank(head) {
			doubt = "there is no udev, and the content of " + d.Names[0] + " is not recognised"
		}
	}
	return doubt
}

func (d *Device) name(dir, value string) {
	if value != "" {
		d.Names = append(d.Names, dir+encode(value))
	}
}

// head returns the start of a device, padded with zeros to headSize.
func (s *survey) head(node string) ([]byte, error) {
	file, err := os.OpenFile(filepath.Join(s.dir, node), os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, headSize)
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, unix.ENOMEDIUM) {
		return nil, err
	}
	return head, nil
}

// blank reports whether a device is unused, or is the partition for GRUB's own code.
func blank(head []byte) bool {
	const grubCore = "\x52\x56\xbe\x1b\x81"
	return bytes.Count(head, []byte{0}) == len(head) || has(head, 0, grubCore) || has(head, 0, "\x52\xe8\x28\x01")
}

// namePartitions names the partitions of a disk from its table, if it has one.
func (s *survey) namePartitions(disk string, names []string, head []byte) bool {
	if !has(head, 510, "\x55\xaa") || has(head, 3, "NTFS") || has(head, 3, "EXFAT") {
		return false
	}
	for _, name := range names {
		if !strings.HasPrefix(name, disk) {
			continue
		}
		// A partition's directory is inside its disk's.
		if number, err := strconv.Atoi(s.sysfs.Read(disk, name+"/partition")); err == nil && number > 0 {
			uuid, label := partition(head, number)
			s.device(name).name(ByPartUUID, uuid)
			s.device(name).name(ByPartLabel, label)
		}
	}
	return true
}

// partition reads one entry of a GPT, or else makes up the id that goes with an MBR.
func partition(head []byte, number int) (uuid, label string) {
	le := binary.LittleEndian
	for _, sector := range [...]uint64{512, 4096} {
		if !has(head, int(sector), "EFI PART") {
			continue
		}
		start := le.Uint64(head[sector+72:])*sector + uint64(number-1)*uint64(le.Uint32(head[sector+84:]))
		if start > headSize-128 {
			return "", ""
		}
		e := head[start:]
		var name []uint16
		for i := 56; i < 128 && le.Uint16(e[i:]) != 0; i += 2 {
			name = append(name, le.Uint16(e[i:]))
		}
		uuid = fmt.Sprintf("%08x-%04x-%04x-%x-%x", le.Uint32(e[16:]), le.Uint16(e[20:]), le.Uint16(e[22:]), e[24:26], e[26:32])
		return uuid, string(utf16.Decode(name))
	}
	return fmt.Sprintf("%08x-%02x", le.Uint32(head[440:]), number), ""
}
