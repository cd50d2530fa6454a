package disks

import (
	"errors"
	"os"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// loopSystem returns a loop device with the outline of a system on it, and its image.
func loopSystem(t *testing.T) (node, image string) {
	t.Helper()
	systest.NeedRoot(t)
	systest.NeedTools(t, "mkfs.ext4", "losetup", "blkid")
	dir := t.TempDir()
	systest.Shell(t, dir, "mkdir root; cd root; mkdir usr var dev proc etc; echo patient >etc/hostname; mkfs.ext4 -q -d . ../image 8M")
	node = strings.TrimSpace(systest.Shell(t, dir, "losetup --find --show image"))
	t.Cleanup(func() { systest.Shell(t, dir, "losetup --detach "+node) })
	return node, dir + "/image"
}

// mountOnly looks at one device and no other.
func mountOnly(t *testing.T, node string) (*Disks, string) {
	t.Helper()
	d := New(Options{Only: []string{node}, Note: func(text string) { t.Log(text) }})
	t.Cleanup(func() { systest.Must(t, d.Close()) })
	systems, err := d.Find(t.Context())
	systest.Must(t, err)
	if len(systems) != 1 || systems[0].Host != "patient" {
		t.Fatalf("found %v", systems)
	}
	root, err := d.Mount(systems[0])
	systest.Must(t, err)
	return d, root
}

func TestLookingLeavesTheDiskAsItWas(t *testing.T) {
	node, image := loopSystem(t)
	before := systest.Shell(t, "/", "sha256sum "+image)
	d, root := mountOnly(t, node)
	if os.WriteFile(root+"/etc/hostname", nil, 0) == nil {
		t.Error("the mount is writable")
	}
	systest.Must(t, d.Close())
	if _, err := os.Stat(root); err == nil {
		t.Error("the mount point is still there")
	}
	if systest.Shell(t, "/", "sha256sum "+image) != before {
		t.Error("the disk has changed")
	}
}

func TestWritableOnlyMeanwhile(t *testing.T) {
	node, _ := loopSystem(t)
	_, root := mountOnly(t, node)
	systest.Must(t, Writable(root, func() error { return os.WriteFile(root+"/etc/fstab", nil, 0o644) }))
	if !isReadOnly(root) {
		t.Error("the mount is still writable")
	}
}

func TestADesktopsMountIsLeftAsItIs(t *testing.T) {
	node, _ := loopSystem(t)
	desktop := t.TempDir()
	systest.Shell(t, desktop, "mount "+node+" "+desktop)
	t.Cleanup(func() { systest.Must(t, unmount(desktop)) })
	d, root := mountOnly(t, node)
	if !isReadOnly(root) {
		t.Error("our view is writable")
	}
	systest.Must(t, d.Close())
	systest.Must(t, os.WriteFile(desktop+"/etc/fstab", nil, 0o644))
}

func TestTheRunningSystemIsPassedOverByName(t *testing.T) {
	node, _ := loopSystem(t)
	var notes string
	d := New(Options{Only: []string{node}, Note: func(text string) { notes += text }})
	d.ownRoot = t.TempDir()
	systest.Shell(t, "/", "mount -o ro "+node+" "+d.ownRoot)
	systems, err := d.Find(t.Context())
	systest.Must(t, errors.Join(err, d.Close(), unmount(d.ownRoot)))
	if len(systems) != 0 || !strings.Contains(notes, "it is the running system's") {
		t.Errorf("found %v\n%s", systems, notes)
	}
}

func TestNothingIsMountedBesideAHibernatedSystem(t *testing.T) {
	node, _ := loopSystem(t)
	systest.NeedTools(t, "mkswap")
	dir := t.TempDir()
	// The kernel marks a hibernation image by changing the signature that ends swap's first page.
	swap := strings.TrimSpace(systest.Shell(t, dir, `truncate -s 1M swap; mkswap -p 4096 swap >/dev/null 2>&1
		printf 'S1SUSPEND\0' | dd of=swap bs=1 seek=4086 conv=notrunc 2>/dev/null; losetup --find --show swap`))
	t.Cleanup(func() { systest.Shell(t, dir, "losetup --detach "+swap) })
	for _, despite := range []bool{false, true} {
		d := New(Options{Only: []string{node, swap}, DespiteHibernation: despite, Note: func(text string) { t.Log(text) }})
		systems, err := d.Find(t.Context())
		if systest.Must(t, d.Close()); errors.Is(err, ErrHibernated) == despite || (len(systems) == 1) != despite {
			t.Errorf("despite %v: found %v, %v", despite, systems, err)
		}
	}
}
