//go:build vm

package vm

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"smartconfig/scripts/vm/qemu"
)

// addBadDisk is run in a machine's root. The timeout only shortens the wait for emergency mode.
const addBadDisk = `echo 'UUID=0badd15c-1111-4222-8333-444455556666 /srv ext4 x-systemd.device-timeout=5 0 2' >>etc/fstab`

// spoilVar points /var at a disk that does not exist, so that fstab is no guide to the store.
const spoilVar = `sed -i '/ \/var /s/UUID=......../UUID=0badd15c/' etc/fstab`

// spoilCrypttab is a mistake that only a new initramfs undoes in full.
const spoilCrypttab = `sed -i 's/UUID=......../UUID=0badd15c/' etc/crypttab`

func setting(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("$%s is not set: run make test-vm", name)
	}
	return value
}

// installed returns the image of a server that has the .deb and has never booted.
// It is made once, and script is then run in its root.
func installed(t *testing.T, layout, script string) string {
	t.Helper()
	cache := setting(t, "VM_CACHE")
	image := filepath.Join(cache, layout+".raw")
	if _, err := os.Stat(image); err != nil {
		if output, err := exec.Command("unshare", "--mount", "./disk.sh", layout, filepath.Join(cache, "root"), image, script).CombinedOutput(); err != nil {
			t.Fatalf("make the %s disk: %v\n%s", layout, err, output)
		}
	}
	return image
}

// healthyDisk returns a disk on ext4 that has had one good boot, which is made once.
func healthyDisk(t *testing.T) string {
	t.Helper()
	image := filepath.Join(setting(t, "VM_CACHE"), "booted.qcow2")
	if _, err := os.Stat(image); err != nil {
		disk := qemu.Overlay(t, installed(t, "ext4", ":"))
		shutDown(logIn(t, disk))
		if output, err := exec.Command("mv", disk, image).CombinedOutput(); err != nil {
			t.Fatalf("keep the disk: %v\n%s", err, output)
		}
	}
	return qemu.Overlay(t, image)
}

// brokenDisk returns a disk with a bad UUID in fstab. To spare a boot, its good
// boot and the mistake are recorded from outside.
func brokenDisk(t *testing.T, layout string) string {
	t.Helper()
	mistake := addBadDisk
	if layout == "luks" {
		mistake = spoilVar + "; " + spoilCrypttab
	}
	const sc = "usr/sbin/sc --root . "
	return qemu.Overlay(t, installed(t, layout, sc+"snapshot; "+sc+"boot start --id 1; "+sc+"boot good; "+mistake+"; "+sc+"snapshot"))
}
