//go:build vm

package vm

import (
	"strings"
	"testing"

	"smartconfig/scripts/vm/qemu"
)

// To spare boots, the layouts also take turns with the firmwares. The whole story has SeaBIOS.

func TestLVMOnLUKSWithSeparateVar(t *testing.T) {
	disk := brokenDisk(t, "luks")
	g := qemu.Start(t, qemu.Machine{Stick: setting(t, "VM_STICK"), Firmware: qemu.OVMF, Disks: []string{disk}})
	g.Answer(passphrase, luksPassphrase)
	acceptFix(t, g, "took /dev/mapper/vg-var for /var", "on /dev/mapper/vg-root", "Take back the change to /etc/fstab")
	rebootMended(t, g)
	logIn(t, disk)
}

func TestTwoSystems(t *testing.T) {
	for _, c := range []struct {
		layout, other, device string
		firmware              qemu.Firmware
	}{
		{"btrfs", "xfs", "/dev/vdb2[@]", qemu.SecureBoot},
		{"xfs", "btrfs", "/dev/vdb2", qemu.SeaBIOS},
	} {
		t.Run(c.layout, func(t *testing.T) {
			bystander, patient := brokenDisk(t, c.other), brokenDisk(t, c.layout)
			g := qemu.Start(t, qemu.Machine{Stick: setting(t, "VM_STICK"), Firmware: c.firmware, Disks: []string{bystander, patient}})
			wantAll(t, g.Answer(whichOne, "2"), "1 "+c.other, "2 "+c.layout+" (debian 12) on "+c.device)
			if c.firmware == qemu.SecureBoot {
				inShell(g, "dmesg | grep 'Secure boot enabled'")
			}
			acceptFix(t, g, "Take back the change to /etc/fstab")
			rebootMended(t, g)
			if qemu.Written(t, bystander) || !qemu.Written(t, patient) {
				t.Error("the chosen disk, and only that, should have been written to")
			}
			logIn(t, patient)
		})
	}
}

func TestKeyboardLayoutAndCrypttabName(t *testing.T) {
	g := startStick(t, brokenDisk(t, "luks"))
	g.Await(`Choose a keyboard layout`)
	g.Send("k")
	g.Await(`French`)
	g.Send(strings.Repeat(ctrlN, 8) + "\r")
	wantAll(t, g.Await(passphrase), "Keyboard: fr")
	// Where a French keyboard has the letters of the passphrase.
	g.Press("o", "p", "e", "n", "spc", "s", "e", "s", "q", "semicolon", "e", "ret")
	inShell(g, `EDITOR="echo system_crypt UUID=$(cryptsetup luksUUID /dev/vda2) none luks >" sc edit /etc/crypttab --remount`)
	quit(g)

	// The machine's own tools need to find the device under the machine's name for it.
	g.Send("sc rescue\r")
	g.Answer(passphrase, luksPassphrase)
	inShell(g, "test -b /dev/mapper/system_crypt")
	quit(g)
}
