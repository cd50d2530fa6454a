package check

import (
	"path"
	"strings"

	"smartconfig/analyzer/internal/check/view"
)

// localUnits holds the administrator's units and links.
const localUnits = "/etc/systemd/system"

// unitDirs returns where units are kept across boots, in order of precedence.
func unitDirs() []string {
	return []string{localUnits, "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}
}

// bootTargets are on the way to a login prompt.
const bootTargets words = " sysinit.target basic.target multi-user.target local-fs.target default.target "

// deadEndTargets never lead to an ordinary login.
const deadEndTargets words = " reboot.target poweroff.target halt.target kexec.target shutdown.target exit.target " +
	"rescue.target emergency.target runlevel0.target runlevel1.target runlevel6.target ctrl-alt-del.target " +
	"suspend.target hibernate.target sleep.target "

// unitFile is the file that systemd would load for a name.
type unitFile struct {
	path string // empty if there is none
	view.Route
}

func (u unitFile) masked() bool { return u.End == view.Null || u.Exists() && u.Stamp.Size == 0 }

// findUnit falls back on the template for an instance.
func (p *pass) findUnit(name string) unitFile {
	for _, name := range [...]string{name, templateOf(name)} {
		for _, dir := range unitDirs() {
			file := dir + "/" + name
			// A link that leads nowhere hides the unit all the same.
			if route, _ := p.Follow(file); route.Exists() || dir == localUnits && p.IsLink(file) {
				return unitFile{file, route}
			}
		}
	}
	return unitFile{}
}

func templateOf(name string) string {
	if prefix, _, ok := strings.Cut(name, "@"); ok {
		return prefix + "@" + path.Ext(name)
	}
	return name
}

// enabledBy returns the links by which other units pull one in. The relation is "wants" or "requires".
func (p *pass) enabledBy(name, relation string) []string {
	links, _ := p.Glob(localUnits + "/*." + relation + "/" + name)
	return links
}

// hasSystemUnits reports whether the units that systemd ships are in view.
func (p *pass) hasSystemUnits() bool {
	return p.exists("/usr/lib/systemd/system/basic.target") || p.exists("/lib/systemd/system/basic.target")
}

// checkBootTarget follows the default target, and looks for masks on what boot and login need.
func checkBootTarget(p *pass) {
	target := p.findUnit("default.target")
	name := path.Base(target.End)
	switch {
	case target.path == "":
	case target.masked():
		p.add(Blocker, at(target.path), "the default target is masked: boot ends in rescue mode")
	case deadEndTargets.has(name):
		p.add(Blocker, at(target.path), "the default target is %s: boot never reaches a normal login", name)
	case p.findUnit(name).masked():
		p.add(Blocker, at(p.findUnit(name).path).with(target.path), "the default target is masked: boot ends in rescue mode")
	case p.findUnit(name).Exists(): // systemd goes by the name, wherever the link points
	case !target.Exists() && !p.hasSystemUnits():
		p.add(Unchecked, at(target.path), "cannot tell whether the default target exists: systemd's own units are not in view")
	case !target.Exists():
		p.add(Blocker, at(target.path).lacking(), "the default target %s does not exist: boot ends in rescue mode", quote(name))
	}

	for _, mask := range [...]struct {
		units    words
		severity Severity
		outcome  string
	}{
		{" sysinit.target basic.target multi-user.target ", Blocker, "boot never reaches a normal login"},
		{" systemd-user-sessions.service ", Blocker, "nobody but root can log in"},
		{" local-fs.target systemd-remount-fs.service ", Warning, "filesystems may not be mounted as fstab says"},
		{" systemd-udevd.service systemd-udev-trigger.service ", Warning, "outside a container, disks and network cards are not set up"},
		{" dbus.service dbus.socket ", Warning, "logins are slow, and the network may not come up"},
		{" ssh.service sshd.service ", Warning, "sshd is not started at boot"},
	} {
		for unit := range mask.units.all() {
			// An alias of a masked unit is not reported again.
			if u := p.findUnit(unit); u.masked() && len(u.Links) <= 1 && (unit != name || mask.severity != Blocker) {
				p.add(mask.severity, at(u.path), "%s is masked: %s", unit, mask.outcome)
			}
		}
	}
}
