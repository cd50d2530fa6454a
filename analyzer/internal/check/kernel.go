package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/block"
	"smartconfig/analyzer/internal/check/grub"
)

// bootStake is what hangs on a boot entry: how bad its faults are, and what they lead to.
type bootStake struct {
	severity Severity
	outcome  string
	// chosen marks the entry that boots by default, and depends the files that make it so.
	chosen  bool
	depends []string
}

func defaultEntry(depends ...string) bootStake {
	return bootStake{Blocker, "the default entry will not boot", true, depends}
}

func otherEntry() bootStake { return bootStake{severity: Warning, outcome: "this entry will not boot"} }

func (p *pass) bootFails(stake bootStake, where place, fault string) {
	p.add(stake.severity, where.with(stake.depends...), "%s: %s", fault, stake.outcome)
}

// checkBootFile looks for a kernel or an initrd, which may be at any of candidates.
func (p *pass) checkBootFile(stake bootStake, where place, kind, name string, candidates ...string) {
	where = where.with(candidates...)
	switch p.need(where, "its kernels and initrds exist", candidates...) {
	case missing:
		p.bootFails(stake, where.lacking(), "the "+kind+" "+name+" is missing")
	case present:
		// A full disk leaves an empty initrd. A tree without modules has only stand-ins for kernels.
		if route, _ := p.Follow(candidates[slices.IndexFunc(candidates, p.exists)]); route.Stamp.Size == 0 && p.exists("/usr/lib/modules") {
			p.bootFails(stake, where, "the "+kind+" "+name+" is empty")
		}
	}
}

// checkCommandLine judges a kernel's parameters. Of several with one name, the last counts.
func (p *pass) checkCommandLine(stake bootStake, where place, line string) {
	values := map[string]string{}
	for _, parameter := range fields(line) {
		name, value, _ := strings.Cut(parameter, "=")
		values[name] = strings.Trim(value, `"`)
	}
	known := func(value string) bool { return value != "" && !strings.ContainsAny(value, "$"+grub.Unknown) }
	if root := values["root"]; known(root) {
		p.checkRootDevice(stake, where, root)
	}
	init := values["init"]
	if known(init) && path.IsAbs(init) && p.need(where, "its init program exists", init) == missing {
		p.bootFails(stake, where.lacking(init), "the init program "+init+" is missing")
	}
	// Other entries ask for a rescue shell on purpose.
	_, single := values["single"]
	if stake.chosen && (single || deadEndTargets.has(values["systemd.unit"]) || words(" sh bash dash ").has(path.Base(init))) {
		p.add(stake.severity, where.with(stake.depends...), "the kernel is told to stop short of a normal boot: there is no network or login")
	}
}

func (p *pass) checkRootDevice(stake bootStake, where place, root string) {
	if uuid, ok := strings.CutPrefix(root, "PARTUUID="); ok {
		if strings.Contains(uuid, "/") {
			return // an offset from that partition
		}
		root = "PARTUUID=" + strings.ToLower(uuid)
	}
	if !isDevice(root) || words(" /dev/nfs /dev/ram /dev/ram0 /dev/gpt-auto-root ").has(root) {
		return
	}
	found := p.findDevice(root)
	name, _ := block.Path(root)
	switch {
	case found.state == missing:
		p.bootFails(stake, found.within(where), "the root filesystem cannot be found, as "+found.why)
	case found.state == present || !stake.chosen:
	case name != p.rootName() && strings.HasPrefix(name, block.ByUUID) && strings.HasPrefix(p.rootName(), block.ByUUID):
		p.add(Warning, where.with(fstabPath), "root=%s is not the root that fstab names: one of them is wrong, and boot may fail", root)
	default:
		p.add(Unchecked, where, "cannot tell whether the root filesystem exists: %s", found.why)
	}
}
