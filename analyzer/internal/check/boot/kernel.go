package boot

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/grub"
	"smartconfig/analyzer/internal/conf/units"
	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/conftext"
	"smartconfig/shared/fstab"
)

// bootStake is what hangs on a boot entry: how bad its faults are, and what they lead to.
type bootStake struct {
	severity check.Severity
	outcome  conf.Prose
	// chosen marks the entry that boots by default, and depends the files that make it so.
	chosen  bool
	depends []string
}

func defaultEntry(depends ...string) bootStake {
	return bootStake{check.Blocker, "the default entry will not boot", true, depends}
}

func otherEntry() bootStake {
	return bootStake{severity: check.Warning, outcome: "this entry will not boot"}
}

func bootFails(p *check.Pass, stake bootStake, where check.Place, fault conf.Fault) {
	p.Report(stake.severity, where.With(stake.depends...), fault, stake.outcome)
}

// checkBootFile looks for a kernel or an initrd, which may be at any of candidates.
func checkBootFile(p *check.Pass, stake bootStake, where check.Place, kind conf.Prose, name string, candidates ...string) {
	where = where.With(candidates...)
	switch p.Need(where, "its kernels and initrds exist", candidates...) {
	case check.Missing:
		bootFails(p, stake, where.Lacking(), conf.Faultf("boot/file-missing", "the %s %s is missing", kind, name))
	case check.Present:
		// A full disk leaves an empty initrd. A tree without modules has only stand-ins for kernels.
		if route, _ := p.Follow(candidates[slices.IndexFunc(candidates, p.Exists)]); route.Stamp.Size == 0 && p.Exists("/usr/lib/modules") {
			bootFails(p, stake, where, conf.Faultf("boot/file-empty", "the %s %s is empty", kind, name))
		}
	}
}

// checkCommandLine judges a kernel's parameters. Of several with one name, the last counts.
func checkCommandLine(p *check.Pass, stake bootStake, where check.Place, line string) {
	values := map[string]string{}
	for _, parameter := range conftext.Fields(line) {
		name, value, _ := strings.Cut(parameter, "=")
		values[name] = strings.Trim(value, `"`)
	}
	known := func(value string) bool { return value != "" && !strings.ContainsAny(value, "$"+grub.Unknown) }
	if root := values["root"]; known(root) {
		checkRootDevice(p, stake, where, root)
	}
	init := values["init"]
	if known(init) && path.IsAbs(init) && p.Need(where, "its init program exists", init) == check.Missing {
		bootFails(p, stake, where.Lacking(init), conf.Faultf("boot/init-missing", "the init program %s is missing", init))
	}
	// Other entries ask for a rescue shell on purpose.
	_, single := values["single"]
	stopsShort := single || units.DeadEndTargets.Has(values["systemd.unit"]) || conf.Words(" sh bash dash ").Has(path.Base(init))
	if stake.chosen && stopsShort {
		p.Add(stake.severity, where.With(stake.depends...), "boot/stops-short", "the kernel is told to stop short of a normal boot: there is no network or login")
	}
}

func checkRootDevice(p *check.Pass, stake bootStake, where check.Place, root string) {
	if uuid, ok := strings.CutPrefix(root, "PARTUUID="); ok {
		if strings.Contains(uuid, "/") {
			return // an offset from that partition
		}
		root = "PARTUUID=" + strings.ToLower(uuid)
	}
	if !block.IsDevice(root) || conf.Words(" /dev/nfs /dev/ram /dev/ram0 /dev/gpt-auto-root ").Has(root) {
		return
	}
	found := findDevice(p, root)
	name, _ := block.Path(root)
	switch {
	case found.state == check.Missing:
		bootFails(p, stake, found.within(where), conf.Faultf("boot/root-missing", "the root filesystem cannot be found, as %s", found.why))
	case found.state == check.Present || !stake.chosen:
	case name != rootName(p) && strings.HasPrefix(name, block.ByUUID) && strings.HasPrefix(rootName(p), block.ByUUID):
		p.Add(check.Warning, where.With(fstab.Path), "boot/root-differs", "root=%s is not the root that fstab names: one of them is wrong, and boot may fail", root)
	default:
		p.Add(check.Unchecked, where, found.why.Code, "cannot tell whether the root filesystem exists: %s", found.why)
	}
}
