package system

import (
	"maps"
	"path"
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/view"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/units"
	"smartconfig/analyzer/internal/distro"
)

// UnitFile is the file that systemd would load for a name.
type UnitFile struct {
	Path string // empty if there is none
	view.Route
}

// Masked reports whether systemd refuses to start the unit.
func (u UnitFile) Masked() bool {
	empty := u.Exists() && u.Stamp.Size == 0
	return empty || u.End == view.Null
}

// FindUnit falls back on the template for an instance.
func FindUnit(p *check.Pass, name string) UnitFile {
	for _, name := range [...]string{name, units.TemplateOf(name)} {
		for _, dir := range distro.UnitDirs {
			file := dir + "/" + name
			route, _ := p.Follow(file)
			// A link that leads nowhere hides the unit all the same.
			localLink := dir == distro.LocalUnits && p.IsLink(file)
			if route.Exists() || localLink {
				return UnitFile{file, route}
			}
		}
	}
	return UnitFile{}
}

// EnabledBy returns the links by which other units pull one in. The relation is "wants" or "requires".
func EnabledBy(p *check.Pass, name, relation string) []string {
	links, _ := p.Glob(distro.LocalUnits + "/*." + relation + "/" + name)
	return links
}

// HasSystemUnits reports whether the units that systemd ships are in view.
func HasSystemUnits(p *check.Pass) bool {
	return p.Exists("/usr/lib/systemd/system/basic.target") || p.Exists("/lib/systemd/system/basic.target")
}

// DropIns returns a unit's drop-ins in the order in which they apply, and the
// administrator's files beside them that systemd does not read. One in /etc hides another of its name.
func DropIns(p *check.Pass, unit string) (files, ignored []string) {
	byName := map[string]string{}
	for _, dir := range slices.Backward(distro.UnitDirs) {
		for _, owner := range [...]string{units.TemplateOf(unit), unit} {
			names, _ := p.List(dir + "/" + owner + ".d")
			for _, name := range names {
				file := dir + "/" + owner + ".d/" + name
				if path.Ext(name) == ".conf" {
					byName[name] = file
				} else if dir == distro.LocalUnits && !conf.IsLeftover(name) {
					ignored = append(ignored, file)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, byName[name])
	}
	return files, ignored
}

// AtUnitLine returns the place of a line of a unit.
func AtUnitLine(l units.Line) check.Place { return check.AtLine(l.File, l.Number) }
