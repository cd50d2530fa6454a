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
		p.add(Warning, at(fstabPath), "is missing: nothing more is mounted at boot, and / may stay read-only")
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

func (l fstabLine) checkType() {
	if l.fstype == "" || l.isBind() {
		return
	}
	if l.lacksBind() {
		l.fails(Blocker, l.where, `a directory is mounted without the "bind" option`)
		return
	}
	for fstype := range strings.SplitSeq(l.fstype, ",") {
		fstype, _, _ = strings.Cut(fstype, ".") // fuse.sshfs
		if filesystemTypes.has(fstype) || l.hasDriver(fstype) {
			return
		}
	}
	first, _, _ := strings.Cut(l.fstype, ",")
	worst := Warning
	// A blank in the mount point shifts the real type into the options.
	shifted := len(l.options) == 1 && filesystemTypes.has(l.options[0])
	if l.typeIsSlip() || shifted || commonOptions.has(first) || filesystemTypes.continues(l.fstype) {
		worst = Blocker
	}
	l.fails(worst, l.where, "unknown filesystem type "+quote(first)+filesystemTypes.suggestion(l.fstype))
}

// lacksBind reports whether the source is a path that only a bind mount could use.
func (l fstabLine) lacksBind() bool {
	if !path.IsAbs(l.source) || isDevice(l.source) || l.point == "/" ||
		hasOption(l.options, " move remount shared rshared slave rslave private rprivate unbindable runbindable ") {
		return false
	}
	route, _ := l.Follow(l.source)
	return l.fstype == "none" || route.Kind == entry.Dir && (l.fstype == "auto" || blockTypes.has(l.fstype))
}

// typeIsSlip needs more than likeness for a name that ends in "fs", as many real ones are a letter apart.
func (l fstabLine) typeIsSlip() bool {
	meant, slip := filesystemTypes.nearest(l.fstype)
	return slip && (!strings.HasSuffix(l.fstype, "fs") || meant == "btrfs" || meant == "tmpfs" ||
		isDevice(l.source) && blockTypes.has(l.findDevice(l.source).fstype))
}

func (l fstabLine) hasDriver(fstype string) bool {
	modules, _ := l.Glob("/lib/modules/*/kernel/fs/" + fstype)
	for _, dir := range [...]string{"extra", "extra/*", "updates", "updates/*"} {
		added, _ := l.Glob("/lib/modules/*/" + dir + "/" + fstype + ".ko*")
		modules = append(modules, added...)
	}
	return len(modules) > 0 || l.exists("/sbin/mount."+fstype) || l.exists("/usr/sbin/mount."+fstype)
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
			l.add(Warning, l.where.with(source), "%s is missing: an empty directory is mounted on %s", source, l.point)
			return
		}
		l.fails(Blocker, l.where.with(source), source+" is missing")
	}
}

// blockTypes are the common filesystems that need a device or an image.
const blockTypes words = " ext2 ext3 ext4 xfs btrfs vfat exfat f2fs ntfs iso9660 squashfs swap "

func (l fstabLine) checkDevice() {
	found := l.findDevice(l.source)
	where := l.where.with(found.depends...)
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
