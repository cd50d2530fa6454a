package disks

import (
	"fmt"
	"os/exec"
	"slices"

	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/crypttab"
)

// unlock offers to open the LUKS devices that have not been asked about, and
// reports whether there were any.
func (d *Disks) unlock(devices []*device) (asked bool, err error) {
	for _, v := range d.idle(devices, block.LUKS) {
		if !d.firstTry("luks " + v.name) {
			continue
		}
		if _, err := exec.LookPath("cryptsetup"); err != nil {
			d.note("left %v locked: cryptsetup is not installed", v)
			continue
		}
		if err := d.unlockDevice(v); err != nil {
			return false, err
		}
		asked = true
	}
	return asked, nil
}

// unlockDevice first tries the passphrases that have opened others, as a boot does.
func (d *Disks) unlockDevice(v *device) error {
	for _, known := range d.passphrases {
		if d.tryPassphrase(v, known) {
			return nil
		}
	}
	for attempt := 1; ; attempt++ {
		passphrase, err := d.options.Passphrase(v.String(), attempt)
		switch {
		case err != nil:
			return err
		case len(passphrase) == 0:
			d.note("left %v locked", v)
			return nil
		case d.tryPassphrase(v, passphrase):
			d.passphrases = append(d.passphrases, passphrase)
			return nil
		}
	}
}

// tryPassphrase returns false if another passphrase might do better.
func (d *Disks) tryPassphrase(v *device, passphrase []byte) (final bool) {
	const wrongPassphrase = 2 // cryptsetup(8)
	// Not by UUID, which a clone of the running system's disk shares with it.
	_, err := runWithInput(passphrase, "cryptsetup", "open", "--type=luks", "--key-file=-", v.node(), "sc-"+v.name)
	switch {
	case exitedWith(err, wrongPassphrase):
		return false
	case err != nil:
		d.note("could not open %v: %v", v, err)
	default:
		for _, name := range d.sysfs.Holders(v.name) {
			d.undo = append(d.undo, func() error { return d.stop(name) })
			d.opened[name] = v
		}
	}
	return true
}

// adoptNames gives each device that the search unlocked its name in a system's
// crypttab. Under any other, that system's tools build an initramfs that cannot open it.
func (d *Disks) adoptNames(root string) error {
	volumes := crypttab.Parse(readTable(root, crypttab.Path))
	for name, locked := range d.opened {
		i := slices.IndexFunc(volumes, func(v crypttab.Volume) bool { return locked.is(v.Device) })
		if i < 0 {
			continue
		}
		have, want := d.sysfs.Read(name, "dm/name"), volumes[i].Name
		if want == have {
			continue
		}
		if _, err := run("dmsetup", "rename", have, want); err != nil {
			return fmt.Errorf("name %v as in crypttab: %w", locked, err)
		}
	}
	return nil
}
