package check

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/entry"
	"smartconfig/shared/fstab"
)

// Presence is whether something will be there when the machine needs it.
type Presence uint8

// The answers. Unknown is for what is out of sight, or cannot be read.
const (
	Unknown Presence = iota
	Missing
	Present
)

// Exists reports whether path is seen to lead to something.
func (p *Pass) Exists(path string) bool {
	route, _ := p.Follow(path)
	return route.Exists()
}

// Locate looks for the first of paths that exists. If none does but one is out
// of sight, the answer is unknown, and why says so.
func (p *Pass) Locate(paths ...string) (state Presence, why conf.Prose) {
	if slices.ContainsFunc(paths, p.Exists) {
		return Present, ""
	}
	for _, path := range paths {
		route, err := p.Follow(path)
		if err != nil && !errors.Is(err, unix.ELOOP) {
			return Unknown, cause(err)
		}
		if why := p.outOfSight(route.End); why != "" {
			return Unknown, why
		}
	}
	return Missing, ""
}

// Need reports whether one of paths is there. If that cannot be told it says
// so, once a file, naming the kind of thing that was sought.
func (p *Pass) Need(where Place, things conf.Prose, paths ...string) Presence {
	state, why := p.Locate(paths...)
	if state == Unknown {
		p.Add(Unchecked, At(where.Path), "file/out-of-sight", "cannot tell whether %s: %s", things, why)
	}
	return state
}

// outOfSight says why the absence of a resolved path proves nothing, if so.
func (p *Pass) outOfSight(path string) (why conf.Prose) {
	for _, dir := range p.Unmounted() {
		if entry.Within(path, dir) {
			return conf.Prose(dir + " is not mounted")
		}
	}
	for _, dir := range [...]string{"/run", "/var/run", "/dev", "/proc", "/sys", "/tmp"} {
		if entry.Within(path, dir) {
			return conf.Prose(dir + " is filled as the machine runs")
		}
	}
	if dir, _ := entry.Split(path); !entry.Within(path, "/etc") && !p.HasPrograms() && !p.HoldsFiles(dir) {
		if slices.Contains(p.Unmounted(), "/usr") {
			return "/usr is not mounted"
		}
		return "the root holds no programs"
	}
	return ""
}

// HasPrograms tells an installed system from a copy of its configuration.
func (p *Pass) HasPrograms() bool { return p.HoldsFiles("/usr/bin") || p.HoldsFiles("/bin") }

// HoldsFiles reports whether a directory has a regular file directly in it.
func (p *Pass) HoldsFiles(dir string) bool {
	names, _ := p.List(dir)
	return slices.ContainsFunc(names, func(name string) bool {
		route, _ := p.Follow(entry.Join(dir, name))
		return route.Kind == entry.File
	})
}

// Unmounted returns the mount points of fstab whose content is not in view. In a
// plain copy of a machine nothing is mounted, so there only the empty ones count.
func (p *Pass) Unmounted() []string {
	return Remember(p, "unmounted", func() (dirs []string) {
		top, _ := p.Follow("/")
		for _, m := range p.Mounts() {
			if m.Point == "/" || !m.HasPath() {
				continue
			}
			route, _ := p.Follow(m.Point)
			if route.MountPoint {
				continue
			}
			if top.MountPoint || p.holdsOnlyMountPoints(m.Point) {
				dirs = append(dirs, route.End)
			}
		}
		return dirs
	})
}

func (p *Pass) holdsOnlyMountPoints(dir string) bool {
	names, _ := p.List(dir)
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(p.Mounts(), func(m fstab.Mount) bool { return m.Point == entry.Join(dir, name) })
	})
}

// Mounts returns the lines of the machine's fstab.
func (p *Pass) Mounts() []fstab.Mount {
	return Remember(p, "mounts", func() []fstab.Mount {
		text, _ := p.Read(fstab.Path) // the fstab check reports a failure
		return fstab.Parse(text)
	})
}
