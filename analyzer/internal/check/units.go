package check

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/entry"
)

// commonKeys are those whose misspelling is worth a word. Every key that is a slip away from one is among them.
const commonKeys words = " Description Documentation After Before Wants Requires Requisite BindsTo Conflicts WantedBy " +
	"RequiredBy ExecStart ExecStartPre ExecStartPost ExecStop ExecStopPre ExecStopPost ExecReload Restart RestartSec " +
	"Type User Group Environment EnvironmentFile WorkingDirectory RemainAfterExit OnCalendar ListenStream BindTo "

// checkUnits looks at the units that the administrator wrote, changed or enabled.
func checkUnits(p *pass) {
	names := map[string]bool{}
	for _, file := range p.glob(localUnits + "/*") {
		switch name := path.Base(file); path.Ext(name) {
		case ".wants", ".requires":
			for _, link := range p.glob(file + "/*") {
				names[path.Base(link)] = true
			}
		case ".d":
			names[strings.TrimSuffix(name, ".d")] = true
		default:
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if words(" .service .socket .mount .automount .swap .timer .path .target .slice ").has(path.Ext(name)) {
			p.checkUnit(name)
		}
	}
}

// unit is a unit file with its drop-ins.
type unit struct {
	*pass
	name  string
	files []string
	lines []unitLine
}

func (p *pass) checkUnit(name string) {
	u := unit{pass: p, name: name}
	file := p.findUnit(name)
	switch {
	case file.masked() || !file.Exists() && p.hasSystemUnits() && path.Ext(name) == ".service":
		// A dangling "wants" link is what a removed package leaves, and is harmless.
		for _, link := range u.requiredByBoot() {
			p.add(Blocker, at(link).lacking(cmp.Or(file.path, link)), "%s is masked or missing, but boot requires it: boot fails", name)
		}
		return
	case file.Exists() && path.Base(file.End) != name && path.Base(file.End) != templateOf(name):
		return // an alias
	case file.Exists():
		u.files = []string{file.path}
	}
	u.files = append(u.files, u.dropIns()...)
	for _, file := range u.files {
		text, state := p.text(file)
		if state == unknown {
			return
		}
		u.lines = append(u.lines, parseUnit(file, text)...)
	}
	if !u.checkSyntax() {
		return
	}
	if path.Ext(name) == ".service" {
		u.checkService(file.Exists())
	}
	if what := u.list("Mount", "What"); len(what) > 0 && isDevice(what[0].value) && len(u.requiredByBoot()) > 0 {
		if found := p.findDevice(what[0].value); found.state == missing {
			u.fails(found.within(what[0].where), found.why)
		}
	}
}

// dropIns returns them in the order in which they apply. One in /etc hides another of its name.
func (u unit) dropIns() (files []string) {
	byName := map[string]string{}
	for _, dir := range slices.Backward(unitDirs()) {
		for _, owner := range [...]string{templateOf(u.name), u.name} {
			names, _ := u.List(dir + "/" + owner + ".d")
			for _, name := range names {
				file := dir + "/" + owner + ".d/" + name
				if path.Ext(name) == ".conf" {
					byName[name] = file
				} else if dir == localUnits && !isLeftover(name) {
					u.add(Warning, at(file), "does not end in .conf: systemd does not read it")
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, byName[name])
	}
	return files
}

func (u unit) requiredByBoot() []string {
	return slices.DeleteFunc(u.enabledBy(u.name, "requires"), func(link string) bool {
		return !bootTargets.has(strings.TrimSuffix(path.Base(path.Dir(link)), ".requires"))
	})
}

// fails reports a fault that keeps the unit from starting.
func (u unit) fails(where place, fault string) *Finding {
	where = where.with(u.files...)
	if links := u.requiredByBoot(); len(links) > 0 || bootTargets.has(u.name) {
		return u.add(Blocker, where.with(links...), "%s: %s fails, and boot with it", fault, u.name)
	}
	// What a removed package left behind is not enabled, or has no unit file.
	links := u.enabledBy(u.name, "wants")
	if distro.NeedOf(u.name) == distro.RemoteLogin && (len(links) > 0 || slices.ContainsFunc(u.files, func(file string) bool { return !entry.Within(file, "/etc") })) {
		return u.add(Blocker, where, "%s: %s will not start, and remote logins need it", fault, u.name)
	}
	return u.add(Warning, where, "%s: %s will not start", fault, u.name)
}

// checkSyntax reports whether systemd loads the unit at all.
func (u unit) checkSyntax() bool {
	for _, l := range u.lines {
		switch {
		case l.fatal && l.where.path == u.files[0] && path.Ext(l.where.path) != ".conf":
			u.fails(l.where, l.mistake)
			return false
		case !entry.Within(l.where.path, "/etc"):
		case l.mistake != "":
			u.add(Warning, l.where, "%s: systemd ignores what it sets", l.mistake)
		case strings.HasPrefix(l.section, "X-") || commonKeys.has(l.key):
		case commonKeys.suggestion(l.key) != "":
			u.add(Warning, l.where, "unknown key %s%s: systemd ignores it", quote(l.key), commonKeys.suggestion(l.key))
		}
	}
	return true
}

// list returns the assignments of a key that are in force: an empty one clears those before it.
func (u unit) list(section, key string) (lines []unitLine) {
	for _, l := range u.lines {
		if l.section == section && l.key == key {
			if lines = append(lines, l); l.value == "" {
				lines = nil
			}
		}
	}
	return lines
}

// last returns the assignment in force of a [Service] key that takes one value.
func (u unit) last(key string) unitLine {
	if lines := u.list("Service", key); len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return unitLine{}
}
