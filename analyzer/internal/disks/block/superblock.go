package block

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// content is what a superblock says. The zero content is not recognised.
type content struct{ fstype, uuid, label string }

// identify reads the superblock in the first headSize bytes of a device.
// Containers come first, since the filesystem inside may show through.
func identify(head []byte) content {
	const raidMagic = "\xfc\x4e\x2b\xa9"
	switch {
	case has(head, 0, raidMagic), has(head, 4096, raidMagic):
		return content{fstype: RAID}
	case has(head, 0, "LUKS\xba\xbe\x00\x01"):
		return content{LUKS, text(head, 168, 40), ""}
	case has(head, 0, "LUKS\xba\xbe"):
		return content{LUKS, text(head, 168, 40), text(head, 24, 48)}
	case has(head, 512, "LABELONE"), has(head, 0, "LABELONE"):
		return content{fstype: LVM}
	case has(head, 0, "XFSB"):
		return content{"xfs", uuid(head, 32), text(head, 108, 12)}
	case has(head, 0, "hsqs"):
		return content{fstype: "squashfs"}
	case has(head, 1024+56, "\x53\xef"):
		return content{"ext4", uuid(head, 1024+104), text(head, 1024+120, 16)}
	case has(head, 65536+64, "_BHRfS_M"):
		return content{"btrfs", uuid(head, 65536+32), text(head, 65536+299, 256)}
	case has(head, 4096-10, "SWAPSPACE2"), has(head, 16384-10, "SWAPSPACE2"), has(head, 65536-10, "SWAPSPACE2"):
		return content{"swap", uuid(head, 1024+12), text(head, 1024+28, 16)}
	case has(head, 32768+1, "CD001"):
		t := head[32768+830:] // the time of the last change stands for a UUID
		stamp := fmt.Sprintf("%s-%s-%s-%s-%s-%s-%s", t[:4], t[4:6], t[6:8], t[8:10], t[10:12], t[12:14], t[14:16])
		return content{"iso9660", stamp, text(head, 32768+40, 32)}
	case has(head, 82, "FAT32"):
		return fat(head, 67)
	case has(head, 54, "FAT1"):
		return fat(head, 39)
	}
	return content{}
}

// fat reads a volume's serial number at offset, and the label that follows it.
func fat(head []byte, offset int) content {
	serial := binary.LittleEndian.Uint32(head[offset:])
	label := text(head, offset+4, 11)
	if label == "NO NAME" {
		label = ""
	}
	return content{"vfat", fmt.Sprintf("%04X-%04X", serial>>16, serial&0xffff), label}
}

func has(head []byte, offset int, magic string) bool {
	return bytes.HasPrefix(head[offset:], []byte(magic))
}

func text(head []byte, offset, size int) string {
	field, _, _ := bytes.Cut(head[offset:offset+size], []byte{0})
	return strings.TrimRight(string(field), " ")
}

func uuid(head []byte, offset int) string {
	b := head[offset:]
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}
