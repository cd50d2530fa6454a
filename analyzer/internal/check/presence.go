package check

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// presence is whether something will be there when the machine needs it.
type presence uint8

const (
	unknown presence = iota
	missing
	present
)

// exists reports whether path is seen to lead to something.
func (p *pass) exists(path string) bool {
	route, _ := p.Follow(path)
	return route.Exists()
}

// locate looks for the first of paths that exists. If none does but one is out
// of sight, the answer is unknown, and why says so.
func (p *pass) locate(paths ...string) (state presence, why string) {
	if slices.ContainsFunc(paths, p.exists) {
		return present, ""
	}
	for _, path := range paths {
		route, err := p.Follow(path)
		if err != nil && !errors.Is(err, unix.ELOOP) {
			return unknown, cause(err).Error()
		}
		if why := p.outOfSight(route.End); why != "" {
			return unknown, why
		}
	}
	return missing, ""
}

// need reports whether one of paths is there. If that cannot be told it says
// so, once a file, naming the kind of thing that was sought.
func (p *pass) need(where place, things string, paths ...string) presence {
	state, why := p.locate(paths...)
	if state == unknown {
		p.add(Unchecked, at(where.path), "cannot tell whether %s: %s", things, why)
	}
	return state
}

// outOfSight says why the absence of a resolved path proves nothing, if so.
func (p *pass) outOfSight(path string) (why string) {
	for _, dir := range p.unmounted() {
		if entry.Within(path, dir) {
			return dir + " is not mounted"
		}
	}
	for _, dir := range [...]string{"/run", "/var/run", "/dev", "/proc", "/sys", "/tmp"} {
		if entry.Within(path, dir) {
			return dir + " is filled as the machine runs"
		}
	}
	if dir, _ := entry.Split(path); !entry.Within(path, "/etc") && !p.hasPrograms() && !p.holdsFiles(dir) {
		if slices.Contains(p.unmounted(), "/usr") {
			return "/usr is not mounted"
		}
		return "the root holds no programs"
	}
	return ""
}

// hasPrograms tells an installed system from a copy of its configuration.
func (p *pass) hasPrograms() bool { return p.holdsFiles("/usr/bin") || p.holdsFiles("/bin") }

func (p *pass) holdsFiles(dir string) bool {
	names, _ := p.List(dir)
	return slices.ContainsFunc(names, func(name string) bool {
		route, _ := p.Follow(entry.Join(dir, name))
		return route.Kind == entry.File
	})
}

// unmounted returns the mount points of fstab whose content is not in view. In a
// plain copy of a machine nothing is mounted, so there only the empty ones count.
func (p *pass) unmounted() []string {
	return p.facts.blind.get(func() (dirs []string) {
		top, _ := p.Follow("/")
		for _, m := range p.mounts() {
			if m.point == "/" || !m.hasPath() {
				continue
			}
			route, _ := p.Follow(m.point)
			if route.MountPoint {
				continue
			}
			if top.MountPoint || p.holdsOnlyMountPoints(m.point) {
				dirs = append(dirs, route.End)
			}
		}
		return dirs
	})
}

func (p *pass) holdsOnlyMountPoints(dir string) bool {
	names, _ := p.List(dir)
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(p.mounts(), func(m mount) bool { return m.point == entry.Join(dir, name) })
	})
}
