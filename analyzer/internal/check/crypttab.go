package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/block"
	"smartconfig/shared/sysroot"
)

const crypttabPath = "/etc/crypttab"

// cryptVolume is one line of crypttab, in systemd's dialect or Debian's.
type cryptVolume struct {
	line              int
	name, device, key string
	options           []string
}

func (p *pass) volumes() []cryptVolume {
	return p.facts.volumes.get(func() []cryptVolume {
		text, _ := p.Read(crypttabPath) // checkCrypttab reports a failure
		return parseCrypttab(text)
	})
}

func parseCrypttab(text string) (volumes []cryptVolume) {
	for number, line := range settings(text) {
		var field [4]string
		copy(field[:], fields(line))
		volumes = append(volumes, cryptVolume{
			line: number, name: field[0], options: splitOptions(field[3]),
			device: sysroot.UnescapeMountField(field[1]), key: sysroot.UnescapeMountField(field[2]),
		})
	}
	return volumes
}

// mayHoldFilesystem reports whether opening the volume at boot can reveal a UUID or label.
func (v cryptVolume) mayHoldFilesystem() bool {
	return v.device != "" && !lastSays(v.options, "noauto", "auto") && !hasOption(v.options, " swap tmp ")
}

// isOpen also knows a volume that a rescue system opened under another name.
func (v cryptVolume) isOpen(disks *block.Inventory) bool {
	_, mapped := disks.Find("/dev/mapper/" + v.name)
	source, _ := block.Path(v.device)
	device, _ := disks.Find(source)
	return mapped || device.Held
}

func checkCrypttab(p *pass) {
	p.text(crypttabPath)
	taken := map[string]bool{}
	for i, v := range p.volumes() {
		where := atLine(crypttabPath, v.line)
		fatal := ""
		switch {
		case v.device == "" && slices.ContainsFunc(p.volumes(), func(other cryptVolume) bool { return other.name == v.name && other.device != "" }):
			p.add(Warning, where, "the line names no device: it is ignored")
			continue
		case v.device == "":
			p.volumeFails(v, where, "the line names no device")
			continue
		case taken[v.name]:
			fatal = quote(v.name) + " is listed twice"
		case hasOption(v.options, " swap ") && hasOption(v.options, " tmp "):
			fatal = quote(v.name) + " is both swap and tmp"
		case v.awaited() || p.neededAtBoot(v):
			p.checkVolumeDevice(v, where)
			p.checkVolumeKey(v, where)
			p.checkVolumeHeader(v, where)
		}
		if fatal != "" {
			p.add(Warning, where, "%s: systemd reads no further", fatal)
			for _, lost := range p.volumes()[i:] {
				if !taken[lost.name] && (p.neededAtBoot(lost) || p.mayHoldMount(lost)) {
					p.volumeFails(lost, where, "systemd stops at this line")
				}
			}
			return
		}
		taken[v.name] = true
	}
}

// awaited reports whether boot waits for the volume even if nothing on it is mounted.
func (v cryptVolume) awaited() bool {
	return !lastSays(v.options, "noauto", "auto") && !lastSays(v.options, "nofail", "fail") && !hasOption(v.options, " _netdev ")
}

// neededAtBoot reports whether a mount that boot waits for names the volume.
func (p *pass) neededAtBoot(v cryptVolume) bool {
	return slices.ContainsFunc(p.mounts(), func(m mount) bool {
		return m.source == "/dev/mapper/"+v.name && !m.optional() && !m.isSwap() && !m.isRemote()
	})
}

// volumeFails reports a fault that keeps a volume closed. That alone delays the
// boot; it is the mounts on the volume that stop it.
func (p *pass) volumeFails(v cryptVolume, where place, fault string) {
	if p.neededAtBoot(v) || hasOption(v.options, " initramfs x-initrd.attach ") || p.mayHoldMount(v) {
		p.add(Blocker, where.with(fstabPath), "%s: %s stays closed, and boot stops for lack of it", fault, quote(v.name))
		return
	}
	p.add(Warning, where, "%s: %s stays closed, and boot may wait 90 s for it", fault, quote(v.name))
}

// mayHoldMount reports whether the volume is open now beneath mounts that fstab
// names by UUID or through LVM, as an encrypted root is.
func (p *pass) mayHoldMount(v cryptVolume) bool {
	disks := p.disks()
	if disks == nil || !v.mayHoldFilesystem() {
		return false
	}
	mapping, open := disks.Find("/dev/mapper/" + v.name)
	if !open && !p.checker.live {
		return p.hasUnlistedVolume(disks)
	}
	return open && (mapping.Held || slices.ContainsFunc(p.mounts(), func(m mount) bool {
		name, _ := block.Path(m.source)
		return slices.Contains(mapping.Names, name) && !m.optional() && !m.isSwap()
	}))
}

// hasUnlistedVolume reports whether a rescue system has opened a device that no
// line names, as it does when the line for an encrypted root has been mistyped.
func (p *pass) hasUnlistedVolume(disks *block.Inventory) bool {
	return slices.ContainsFunc(disks.Devices, func(d block.Device) bool {
		return d.Type == block.LUKS && d.Held && !slices.ContainsFunc(p.volumes(), func(v cryptVolume) bool {
			source, _ := block.Path(v.device)
			return slices.Contains(d.Names, source) || isKernelName(source)
		})
	})
}

func (p *pass) checkVolumeDevice(v cryptVolume, where place) {
	switch {
	case isDevice(v.device):
		// A closed volume cannot be what hides its own device.
		others := slices.DeleteFunc(slices.Clone(p.volumes()), func(other cryptVolume) bool { return other.line >= v.line })
		switch found := p.findDeviceBehind(others, v.device); found.state {
		case missing:
			p.volumeFails(v, found.within(where), found.why)
		case unknown:
			p.add(Unchecked, where, "cannot tell whether the device for %s exists: %s", quote(v.name), found.why)
		}
	case !path.IsAbs(v.device):
		p.volumeFails(v, where, "the second field is no device, UUID= or LABEL=")
	case p.need(where, "its image files exist", v.device) == missing:
		p.volumeFails(v, where.lacking(v.device), v.device+" is missing")
	}
}

func (p *pass) checkVolumeKey(v cryptVolume, where place) {
	if !path.IsAbs(v.key) && !words(" none - ").has(cmp.Or(v.key, "-")) && !hasOption(v.options, " keyscript ") && !strings.Contains(v.key, ":") {
		p.add(Warning, where, `the third field is no key file or "none": boot asks for the passphrase of %s, and options there are lost`, quote(v.name))
	}
	// After a colon comes the device that the key is on; a key script takes any argument.
	if !path.IsAbs(v.key) || strings.HasPrefix(v.key, "/dev/") || strings.Contains(v.key, ":") || hasOption(v.options, " keyscript ") {
		return
	}
	if p.need(where, "its key files exist", v.key) != missing {
		return
	}
	severity := Blocker
	if hasOption(v.options, " initramfs ") {
		severity = Warning // an initramfs has its own copy
	}
	p.add(severity, where.lacking(v.key), "the key file %s is missing: boot stops to ask for the passphrase of %s", v.key, quote(v.name))
}

func (p *pass) checkVolumeHeader(v cryptVolume, where place) {
	for _, option := range v.options {
		header, detached := strings.CutPrefix(option, "header=")
		// As for a key, a colon names another device, and an initramfs has its own copy.
		if detached && path.IsAbs(header) && !isDevice(header) && !strings.Contains(header, ":") && !hasOption(v.options, " initramfs x-initrd.attach ") &&
			p.need(where, "its headers exist", header) == missing {
			p.volumeFails(v, where.lacking(header), "the header "+header+" is missing")
		}
	}
}
