package boot

import (
	"path"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/filesystems"
	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/entry"
)

func (l fstabLine) checkType() {
	if l.Type == "" || l.IsBind() {
		return
	}
	if l.lacksBind() {
		l.fails(check.Blocker, l.where, conf.Faultf("fstab/no-bind", `a directory is mounted without the "bind" option`))
		return
	}
	for fstype := range strings.SplitSeq(l.Type, ",") {
		fstype, _, _ = strings.Cut(fstype, ".") // fuse.sshfs
		if filesystems.Types.Has(fstype) || l.hasDriver(fstype) {
			return
		}
	}
	first, _, _ := strings.Cut(l.Type, ",")
	worst := check.Warning
	// A blank in the mount point shifts the real type into the options.
	shifted := len(l.Options) == 1 && filesystems.Types.Has(l.Options[0])
	if l.typeIsSlip() || shifted || filesystems.CommonOptions.Has(first) || filesystems.Types.Continues(l.Type) {
		worst = check.Blocker
	}
	l.fails(worst, l.where, conf.Faultf("fstab/unknown-type", "unknown filesystem type %s%s", conf.Quote(first), filesystems.Types.Suggestion(l.Type)))
}

// lacksBind reports whether the source is a path that only a bind mount could use.
func (l fstabLine) lacksBind() bool {
	if !path.IsAbs(l.Source) || block.IsDevice(l.Source) || l.Point == "/" ||
		l.Options.Has("move", "remount", "shared", "rshared", "slave", "rslave", "private", "rprivate", "unbindable", "runbindable") {
		return false
	}
	route, _ := l.Follow(l.Source)
	if route.Kind != entry.Dir {
		return l.Type == "none"
	}
	return l.Type == "none" || l.Type == "auto" || filesystems.BlockTypes.Has(l.Type)
}

// typeIsSlip needs more than likeness for a name that ends in "fs", as many real ones are a letter apart.
func (l fstabLine) typeIsSlip() bool {
	meant, slip := filesystems.Types.Nearest(l.Type)
	if !slip {
		return false
	}
	if !strings.HasSuffix(l.Type, "fs") || meant == "btrfs" || meant == "tmpfs" {
		return true
	}
	return block.IsDevice(l.Source) && filesystems.BlockTypes.Has(findDevice(l.Pass, l.Source).fstype)
}

func (l fstabLine) hasDriver(fstype string) bool {
	modules, _ := l.Glob("/lib/modules/*/kernel/fs/" + fstype)
	for _, dir := range [...]string{"extra", "extra/*", "updates", "updates/*"} {
		added, _ := l.Glob("/lib/modules/*/" + dir + "/" + fstype + ".ko*")
		modules = append(modules, added...)
	}
	return len(modules) > 0 || l.Exists("/sbin/mount."+fstype) || l.Exists("/usr/sbin/mount."+fstype)
}
