package check

import (
	"path"
	"strconv"
	"strings"

	"smartconfig/shared/entry"
)

// checkFstab judges each line by what systemd makes of it at boot.
func checkFstab(p *pass) {
	text, state := p.text(fstabPath)
	mounts := p.mounts()
	// Debian's installer for containers and chroots leaves a marked, empty table.
	if state == present && len(mounts) == 0 && !strings.Contains(text, "UNCONFIGURED FSTAB") {
		p.add(Warning, at(fstabPath), "lists no filesystem: nothing more is mounted at boot, and / may stay read-only")
	}
	if state == missing && p.exists("/boot/grub/grub.cfg") {
		p.add(Warning, at(fstabPath).lacking(), "is missing: nothing more is mounted at boot, and / may stay read-only")
	}
	taken := map[string]bool{}
	for _, m := range mounts {
		line := fstabLine{p, m, atLine(fstabPath, m.line)}
		if !line.checkShape() {
			continue
		}
		if taken[m.point] && m.hasPath() && !m.isSwap() && !m.optional() {
			p.add(Warning, line.where, "%s is listed twice: systemd mounts only the first", m.point)
			continue
		}
		taken[m.point] = true
		line.checkType()
		line.checkOptions()
		line.checkSource()
	}
}

type fstabLine struct {
	*pass
	mount
	where place
}

// fails reports a fault that keeps the line from being mounted, with what that does to the boot.
func (l fstabLine) fails(worst Severity, where place, fault string) {
	severity, outcome := Blocker, "boot stops in emergency mode"
	switch {
	case l.isSwap():
		severity, outcome = Warning, "this swap is not used"
	case l.optional() || l.isRemote() || entry.WithinAny(l.point, []string{"/proc", "/sys", "/dev", "/run"}):
		severity, outcome = Warning, l.point+" is not mounted"
	case l.point == "/":
		outcome = "/ stays read-only after boot"
	}
	if worst < Blocker && severity == Blocker {
		outcome = "if the mount fails, " + outcome
	}
	l.add(min(worst, severity), where, "%s: %s", fault, outcome)
}

// checkShape reports whether the line is worth a closer look.
func (l fstabLine) checkShape() bool {
	switch {
	case l.point == "":
		l.add(Warning, l.where, "the line ends after its first field, as if cut off: nothing is mounted for it")
		return false
	case !l.hasPath() && !l.isSwap():
		l.add(Warning, l.where, "the mount point is not an absolute path: the line is ignored at boot")
		return false
	case l.fstype == "":
		l.add(Warning, l.where, "the line has no type, as if cut off: mount ignores it, and systemd guesses")
	case len(l.options) == 0:
		l.add(Warning, l.where, "the line has no options, as if cut off: %s gets the defaults", l.point)
	}
	for _, field := range l.rest[:min(2, len(l.rest))] {
		if _, err := strconv.Atoi(field); err != nil {
			l.add(Warning, l.where, "text stands where the dump and pass numbers belong: it is ignored, and mount skips the line")
			break
		}
	}
	return l.fstype != "ignore"
}

func (l fstabLine) checkOptions() {
	own := ownOptions(l.fstype)
	strict := own != "" && !l.isBind()
	known := commonOptions + own
	for _, option := range l.options {
		name, value, _ := strings.Cut(option, "=")
		if needs := refusedValue(l.fstype, name, value); strict && needs != "" {
			l.fails(Blocker, l.where, "the option "+quote(name)+" needs "+needs)
		}
		if known.has(name) || strings.HasPrefix(strings.ToLower(name), "x-") || strings.HasPrefix(name, "verity.") {
			continue
		}
		meant, slip := known.nearest(name)
		number := strings.Trim(name, "0123456789") == "" // the options were left out
		switch {
		case strict && (slip || known.continues(name) || number || foreignOptions.has(name)):
			l.fails(Blocker, l.where, l.fstype+" has no option "+quote(name)+known.suggestion(name))
		case strict: // a newer kernel may know it
			l.fails(Warning, l.where, l.fstype+" is not known to take "+quote(name))
		case slip && words(" defaults nofail noauto _netdev ").has(meant) && !words(" noacl nofsc netdev ").has(name):
			l.add(Warning, l.where, "unknown option %s (%s?): it is ignored, or fails the mount", quote(name), meant)
		}
	}
}

// foreignOptions are often copied to filesystems that refuse them.
const foreignOptions words = " uid gid umask dmask fmask errors nobootwait bootwait subvol compress "

func (l fstabLine) checkSource() {
	if l.optional() || l.isRemote() {
		return
	}
	if !l.isBind() && isDevice(l.source) {
		l.checkDevice()
		return
	}
	onDisk := l.isSwap() || l.isBind() || blockTypes.has(l.fstype)
	if !path.IsAbs(l.source) {
		if blockTypes.has(l.fstype) && !l.isBind() && l.point != "/" {
			l.fails(Blocker, l.where, quote(l.source)+" is no device, UUID= or LABEL=")
		}
		return
	}
	if onDisk && l.need(l.where, "the files to mount exist", l.source) == missing {
		source := withoutPassword(l.source)
		if l.isBind() {
			l.add(Warning, l.where.lacking(source), "%s is missing: an empty directory is mounted on %s", source, l.point)
			return
		}
		l.fails(Blocker, l.where.lacking(source), source+" is missing")
	}
}

// blockTypes are the common filesystems that need a device or an image.
const blockTypes words = " ext2 ext3 ext4 xfs btrfs vfat exfat f2fs ntfs iso9660 squashfs swap "

func (l fstabLine) checkDevice() {
	found := l.findDevice(l.source)
	where := found.within(l.where)
	switch {
	case found.state == unknown:
		l.add(Unchecked, where, "cannot tell whether the device for %s exists: %s", l.subject(), found.why)
	case found.state == missing && l.isSwap():
		l.add(Warning, where, "%s: boot waits 90 s, then goes on without this swap", found.why)
	case found.state == missing && l.point != "/":
		l.add(Blocker, where, "%s: boot waits 90 s for %s, then stops in emergency mode", found.why, l.point)
	case found.state == missing:
		l.fails(Blocker, where, found.why)
	case l.point != "/" && differentFilesystems(found.fstype, l.fstype):
		l.fails(Blocker, where, "the device holds "+found.fstype+", not "+l.fstype)
	}
}

func (l fstabLine) subject() string {
	if l.isSwap() {
		return "swap"
	}
	return l.point
}

// differentFilesystems lets the ext family pass for each other, since one driver reads them all.
func differentFilesystems(a, b string) bool {
	return blockTypes.has(a) && blockTypes.has(b) && a != b && (a[:3] != "ext" || b[:3] != "ext")
}
