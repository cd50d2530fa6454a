package login

import (
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/shared/entry"
)

// shellNeeds are patterns for what any shell needs to start, besides itself.
var shellNeeds = []string{"/lib64/ld-linux*", "/lib/ld-*.so.*", "/lib/*-linux-gnu*/libc.so.6", "/lib64/libc.so.6"}

// checkVitalModes is the part of checkPermissions that can find a blocker.
func checkVitalModes(p *check.Pass) {
	if top, _ := p.Follow("/etc"); top.Kind == entry.Dir && top.Mode&0o001 == 0 {
		p.Add(check.Blocker, check.At("/etc"), "permissions/etc-closed", "is closed to ordinary users: their logins and most services fail").Fix = p.Mend("/etc", "chmod", "0755")
	}
	// The directory that holds a copy of /etc may well be private.
	if p.IsUsersCopy() || !p.HasPrograms() {
		return
	}
	checkWayToShell(p)
	checkSetuid(p)
}

// checkWayToShell looks at the shells and their libraries, and at each directory on the way to them.
func checkWayToShell(p *check.Pass) {
	programs := []string{"/bin/sh"}
	for _, u := range system.Accounts(p).People() {
		programs = append(programs, u.Shell)
	}
	for _, pattern := range shellNeeds {
		files, _ := p.Glob(pattern) // What cannot be listed is judged as a directory on the way to a shell.
		programs = append(programs, files...)
	}
	needed := []string{"/"}
	for _, program := range programs {
		route, _ := p.Follow(program)
		// Elsewhere a shell may be one person's own.
		if route.Kind != entry.File || !entry.WithinAny(route.End, []string{"/usr", "/bin", "/lib", "/lib64"}) {
			continue
		}
		needed = append(needed, route.End)
		for _, step := range append(route.Links, route.End) {
			needed = slices.AppendSeq(needed, entry.Above(step))
		}
	}
	slices.Sort(needed)
	for _, path := range slices.Compact(needed) {
		route, _ := p.Follow(path)
		others := entry.Mode(0o001)
		// A library need only be readable, and the accounts check tells of a shell that nobody can run.
		if route.Kind == entry.File && route.Mode&0o100 == 0 {
			others = 0o004
		}
		throughGroup := route.GID != 0 && route.Mode&(others<<3) != 0
		if route.Exists() && route.Mode&others == 0 && !throughGroup {
			p.Add(check.Blocker, check.At(path), "permissions/closed", "is closed to ordinary users: their shells cannot start").Fix = p.Mend(path, "chmod", "go+rX")
		}
	}
}

// checkSetuid looks at sudo, which works only as root's own setuid program.
func checkSetuid(p *check.Pass) {
	const sudo = "/usr/bin/sudo"
	route, _ := p.Follow(sudo)
	privileged := route.UID == 0 && route.Mode&0o4000 != 0
	if route.Kind != entry.File || privileged {
		return
	}
	// A wrapper script needs no such mode.
	if content, _ := p.Read(sudo); !isELF(content) {
		return
	}
	// A change of owner clears the bit, so the order matters.
	fix := p.Mend(sudo, "chmod", "4755")
	if route.UID != 0 {
		fix = p.Mend(sudo, "chown", "0") + " && " + fix
	}
	p.Add(check.Blocker, check.At(sudo), "permissions/not-setuid", "is not setuid root: nobody can use sudo").Fix = fix
}
