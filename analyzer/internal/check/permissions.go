package check

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"

	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/sysroot"
)

// foldFrom is how many paths with one fault are told as one finding, as after a chmod -R.
const foldFrom = 5

// trustedPaths returns what root runs or believes, so that to write it is to be root.
func trustedPaths() []string {
	return []string{
		passwdPath, shadowPath, groupPath, "/etc/gshadow", fstabPath, crypttabPath, nsswitchPath, pamDir, sshdConfigPath,
		sshdConfigPath + ".d", "/etc/security", localUnits, "/etc/init.d", "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc",
		"/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/ld.so.preload", "/etc/crontab", "/etc/cron.d", "/etc/cron.daily",
	}
}

// checkEtcIsOpen is the part of checkPermissions that can find a blocker.
func checkEtcIsOpen(p *pass) {
	if top, _ := p.Follow("/etc"); top.Kind == entry.Dir && top.Mode&0o001 == 0 {
		p.add(Blocker, at("/etc"), "is closed to ordinary users: their logins and most services fail").Fix = p.mend("/etc", "chmod", "0755")
	}
}

// checkPermissions looks at the owner and mode of everything under /etc.
func checkPermissions(p *pass) {
	top, err := p.Follow("/etc")
	if err != nil || top.Kind != entry.Dir {
		return
	}
	checkEtcIsOpen(p)
	var writable []string
	owned := map[uint32][]string{}
	trusted := trustedPaths()
	visit := func(file string, info sysroot.Info, err error) {
		switch {
		case errors.Is(err, fs.ErrPermission):
			p.unreadable(file, err)
			return
		// The sudoers check has more to say of those.
		case err != nil, info.Kind != entry.File && info.Kind != entry.Dir, file == sudoersPath, entry.Within(file, sudoersPath+".d"):
			return
		}
		if info.Mode&0o002 != 0 && (info.Kind == entry.File || info.Mode&0o1000 == 0) {
			writable = append(writable, file)
		}
		if !p.ownedByRoot(info) && (isPersonID(info.UID) || file == top.End || entry.WithinAny(file, trusted)) {
			owned[info.UID] = append(owned[info.UID], file)
		}
		if info.Kind == entry.File {
			p.checkReaders(file, info)
		}
	}
	visit(top.End, top.Info, nil)
	p.Walk(top.End, visit)

	p.fold(writable, "can be written by anyone: any user can change what the system does", []string{"chmod", "o-w"},
		[]string{"!", "-type", "l", "-perm", "-0002", "!", "-perm", "-1000"})
	for _, uid := range slices.Sorted(maps.Keys(owned)) {
		id := strconv.Itoa(int(uid))
		p.fold(owned[uid], "belongs to user "+id+", not root: that user can change what the system does", []string{"chown", "-h", "0"}, []string{"-user", id})
	}
}

// checkReaders reports secrets that anyone can read, and tables that not everyone can.
func (p *pass) checkReaders(file string, info sysroot.Info) {
	const secrets words = " /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/security/opasswd /etc/krb5.keytab "
	const tables words = " /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/resolv.conf /etc/profile "
	switch open := info.Mode&0o004 != 0; {
	case open && info.Stamp.Size > 0 && secrets.has(file):
		p.add(Warning, at(file), "can be read by anyone: its secrets are open to every user").Fix = p.mend(file, "chmod", "o-rwx")
	case !open && tables.has(file):
		p.add(Warning, at(file), "cannot be read by ordinary users: their sessions and many services misbehave").Fix = p.mend(file, "chmod", "0644")
	}
}

// fold reports a fault of each file, or of many at once under the directory that
// they share. The test is what tells find(1) those files from the others.
func (p *pass) fold(files []string, fault string, command, test []string) {
	if len(files) < foldFrom {
		for _, file := range files {
			p.add(Warning, at(file), "%s", fault).Fix = p.mend(file, command...)
		}
		return
	}
	dir := files[0]
	for _, file := range files {
		for !entry.Within(file, dir) {
			dir = path.Dir(dir)
		}
	}
	f := p.add(Warning, at(dir), "holds many paths, each of which %s", fault)
	f.Depends = slices.DeleteFunc(files, func(file string) bool { return file == dir })
	f.Fix = printable.Command(slices.Concat([]string{"find", p.checker.root.HostPath(dir)}, test, []string{"-exec"}, command, []string{"{}", "+"})...)
}
