package check

import (
	"path"
	"strings"

	"smartconfig/shared/entry"
)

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
