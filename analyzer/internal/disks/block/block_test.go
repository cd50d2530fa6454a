package block

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

const someUUID = "0a1b2c3d-1111-4222-8333-444455556666"

// host makes a tree with a /dev and a /sys. In the script, "disk NAME" adds a device whose node is an image file.
func host(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	systest.Shell(t, dir, `PATH=$PATH:/usr/sbin:/sbin; mkdir dev
		disk() { mkdir -p sys/class/block/$1; truncate -s 300M dev/$1; }
		`+script)
	return dir
}

func expectNames(t *testing.T, inventory *Inventory, fstype string, specs ...string) {
	t.Helper()
	for _, spec := range specs {
		name, _ := Path(spec)
		if device, ok := inventory.Find(name); !ok || device.Type != fstype {
			t.Errorf("no %q named %s in %+v", fstype, spec, inventory)
		}
	}
}

func TestNoViewWithoutSysfsOrUdev(t *testing.T) {
	if inventory := Survey(host(t, "")); inventory != nil {
		t.Errorf("got %+v", inventory)
	}
}

func TestUdevsNamesAreTakenAsTheyAre(t *testing.T) {
	inventory := Survey(host(t, `disk dm-0; mkdir -p dev/disk/by-uuid dev/disk/by-label run/udev/data sys/class/block/dm-0/dm
		echo 253:0 >sys/class/block/dm-0/dev; echo my--vg-root >sys/class/block/dm-0/dm/name
		echo E:ID_FS_TYPE=xfs >run/udev/data/b253:0
		ln -s ../../dm-0 dev/disk/by-uuid/`+someUUID+`; ln -s ../../dm-0 'dev/disk/by-label/a\x20b\x2fé'`))
	expectNames(t, inventory, "xfs", "UUID="+someUUID, `LABEL="a b/é"`, "/dev/mapper/my--vg-root", "/dev/my-vg/root")
}

func TestWithoutUdevSuperblocksAreRead(t *testing.T) {
	for fstype, command := range map[string]string{
		"ext4": "mkfs.ext4 -q -L 'a b' -U " + someUUID,
		"xfs":  "mkfs.xfs -q -L 'a b' -m uuid=" + someUUID,
		"swap": "mkswap -L 'a b' -U " + someUUID,
	} {
		t.Run(fstype, func(t *testing.T) {
			t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin:/sbin")
			systest.NeedTools(t, strings.Fields(command)[0])
			inventory := Survey(host(t, "disk sda; disk sdb; "+command+" dev/sda"))
			if expectNames(t, inventory, fstype, "UUID="+someUUID, "LABEL=a b"); inventory.Doubt != "" {
				t.Error(inventory.Doubt)
			}
		})
	}
}

func TestPartitionsAreNamedFromTheirTable(t *testing.T) {
	mbr := make([]byte, 2048)
	copy(mbr[440:], "\xfe\xca\xad\x0b")
	copy(mbr[510:], "\x55\xaa")
	gpt := slices.Clone(mbr)
	copy(gpt[512:], "EFI PART")
	binary.LittleEndian.PutUint64(gpt[512+72:], 2)
	binary.LittleEndian.PutUint32(gpt[512+84:], 128)
	copy(gpt[1024+128+16:], "\x3d\x2c\x1b\x0a\x11\x11\x22\x42\x83\x33\x44\x44\x55\x55\x66\x66")
	copy(gpt[1024+128+56:], "e\x00s\x00p\x00")

	dir := host(t, "for d in sda sdb; do disk $d; disk ${d}2; mkdir sys/class/block/$d/${d}2; echo 2 >sys/class/block/$d/${d}2/partition; done")
	systest.Write(t, dir+"/dev/sda", string(mbr))
	systest.Write(t, dir+"/dev/sdb", string(gpt))
	expectNames(t, Survey(dir), "", "PARTUUID=0badcafe-02", "PARTUUID="+someUUID, "PARTLABEL=esp")
}

func TestWhatIsNotUnderstoodLeavesADoubt(t *testing.T) {
	for _, script := range []string{"disk sda; rm dev/sda", "disk sda; echo some filesystem >dev/sda"} {
		if Survey(host(t, script)).Doubt == "" {
			t.Errorf("no doubt after %s", script)
		}
	}
}

func FuzzHead(f *testing.F) {
	f.Add([]byte("LUKS\xba\xbe"), uint16(0), uint8(1))
	f.Add([]byte("EFI PART"), uint16(512), uint8(2))
	f.Fuzz(func(t *testing.T, bytes []byte, offset uint16, number uint8) {
		head := make([]byte, headSize)
		copy(head[offset:], bytes)
		if c := identify(head); c.fstype == "" && c != (content{}) {
			t.Errorf("names without a type: %+v", c)
		}
		if uuid, label := partition(head, int(number)+1); uuid == "" && label != "" {
			t.Errorf("a label without a partition: %q", label)
		}
	})
}
