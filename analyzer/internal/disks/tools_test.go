package disks

import (
	"slices"
	"testing"
)

func TestDeviceIsKnownByItsStableNames(t *testing.T) {
	v := &device{name: "dm-1", mapping: "my--vg-var", tags: parseTags("DEVNAME=/dev/dm-1\nLABEL=my\\ disk\nUUID=2f0c\nTYPE=ext4\n")}
	for spec, want := range map[string]bool{
		"UUID=2f0c": true, `UUID="2f0c"`: true, "/dev/disk/by-uuid/2f0c": true, "LABEL=my disk": true,
		"/dev/mapper/my--vg-var": true, "/dev/my-vg/var": true,
		"UUID=2f0": false, "PARTUUID=": false, "/dev/dm-1": false, "/dev/my/vg-var": false, "tmpfs": false,
	} {
		if v.is(spec) != want {
			t.Errorf("is(%q) should be %v", spec, want)
		}
	}
}

func TestOnlyOrdinaryInactiveVolumesAreActivated(t *testing.T) {
	const report = `  vg/root   -wi-------
  vg/home   -wi-a-----
  vg/pool   twi---tz--
  vg/thin   Vwi---tz--
  vg/clone  Vwi---tz-k
  vg/snap   swi---s---
  vg/mirror rwi---r-p-
`
	if got := inactiveVolumes(report, whole); !slices.Equal(got, []string{"vg/root", "vg/thin"}) {
		t.Errorf("whole: got %q", got)
	}
	if got := inactiveVolumes(report, degraded); !slices.Contains(got, "vg/mirror") {
		t.Errorf("degraded: got %q", got)
	}
}

func TestSnapshotsAreNotSystemsUnlessTheyAreTheDefault(t *testing.T) {
	const (
		booted = "ID 259 gen 12 top level 257 path @/.snapshots/1/snapshot\n"
		frozen = "ID 261 gen 9 top level 5 path before upgrade\n"
		all    = "ID 256 gen 8 top level 5 path @\nID 258 gen 9 top level 256 path @/var\n" + booted +
			"ID 260 gen 9 top level 257 path @/.snapshots/2/snapshot\n" + frozen +
			"ID 262 gen 9 top level 258 path @/var/lib/machines/web\n"
	)
	want := []subvolume{{"256", "@", false}, {"258", "@/var", false}, {"259", "@/.snapshots/1/snapshot", true}}
	if got := liveSubvolumes(all, frozen, booted); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestFATGetsTheModesThatTheMachineGivesIt(t *testing.T) {
	if got := fatOptions([]string{"rw", "fmask=0022", "dmask=0077", "uid=alice", "codepage=437"}); got != "fmask=0022,dmask=0077" {
		t.Errorf("got %q", got)
	}
}
