package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/entry"
)

// checkAccounts looks at passwd, shadow and group.
func checkAccounts(p *pass) {
	passwd, state := p.text(passwdPath)
	// A tree with no trace of accounts is a fragment of /etc, not a machine that lost them.
	if state == missing && (p.exists(shadowPath) || p.exists(groupPath) || p.exists("/usr/bin/passwd")) {
		p.add(Blocker, at(passwdPath).lacking(), "is missing: nobody can log in")
	}
	if state == present {
		p.checkPasswd(passwd)
		p.checkShadow()
		p.checkGroup()
	}
}

func (p *pass) checkPasswd(text string) {
	book := p.accounts()
	rootLine := 0
	for _, r := range parseRecords(text) {
		where := atLine(passwdPath, r.line)
		switch u, ok := parseUser(r); {
		case r.isNIS():
		case !ok && r.field(0) == "root" && book.user("root") == nil:
			rootLine = r.line
		case !ok:
			p.add(Warning, where, "the line is malformed: that account does not exist")
		case book.user(u.name).line != r.line:
			p.add(Warning, where, "%s is listed twice: only the first line counts", quote(u.name))
		case len(r.fields) < 7:
			p.add(Warning, where, "the line of %s is cut short: it gets no home or shell of its own", quote(u.name))
		}
	}
	switch root := book.user("root"); {
	case root == nil:
		p.add(Blocker, atLine(passwdPath, rootLine), "has no valid line for root: root cannot log in, and sudo and many services fail")
	case root.uid != 0:
		p.add(Blocker, atLine(passwdPath, root.line), "root's id is not 0: root and sudo have no privileges")
	}
	for _, u := range book.users {
		if u.canLogIn() && (u.uid == 0 || isPersonID(u.uid)) {
			p.checkShell(u)
		}
	}
}

// lockedOut returns how bad it is that a user cannot log in.
func (p *pass) lockedOut(u *user) Severity {
	book := p.accounts()
	if u.name == "root" {
		return Blocker
	}
	if u.isAdmin() && !p.rootCanLogIn() &&
		!slices.ContainsFunc(book.people(), func(other *user) bool { return other != u && other.isAdmin() }) {
		return Blocker
	}
	return Warning
}

func (p *pass) rootCanLogIn() bool {
	root := p.accounts().user("root")
	if root == nil || !root.canLogIn() {
		return false
	}
	keys, _ := p.locate(path.Join(root.home, ".ssh/authorized_keys"))
	return root.hasPassword || keys != missing
}

func (p *pass) checkShell(u *user) {
	where := atLine(passwdPath, u.line)
	if strings.HasSuffix(u.shell, "\r") {
		p.add(p.lockedOut(u), where, "the line ends in a carriage return, which spoils the shell's name: %s cannot log in", quote(u.name))
		return
	}
	if !path.IsAbs(u.shell) {
		p.add(p.lockedOut(u), where, "the shell is not a full path: %s cannot log in", quote(u.name))
		return
	}
	where = where.with(u.shell)
	switch route, _ := p.Follow(u.shell); {
	case p.need(where, "the login shells exist", u.shell) == missing:
		p.add(p.lockedOut(u), where.lacking(), "the shell %s is missing: %s cannot log in", u.shell, quote(u.name))
	case route.Kind == entry.Dir:
		p.add(p.lockedOut(u), where, "the shell %s is a directory: %s cannot log in", u.shell, quote(u.name))
	case route.Kind == entry.File && route.Mode&0o111 == 0:
		p.add(p.lockedOut(u), where, "the shell %s is not executable: %s cannot log in", u.shell, quote(u.name)).Fix = p.mend(u.shell, "chmod", "0755")
	}
}

func (p *pass) checkShadow() {
	text, state := p.text(shadowPath)
	book := p.accounts()
	// Without its tools or its backup, nothing shows that the tree ever had one.
	if state == unknown || state == missing && (p.exists("/etc/tcb") || !p.exists("/usr/bin/passwd") && !p.exists("/etc/gshadow")) {
		return
	}
	lines := map[string]int{}
	for _, r := range slices.Backward(parseRecords(text)) {
		lines[r.field(0)] = r.line
	}
	shadowed := slices.DeleteFunc(slices.Clone(book.users), func(u *user) bool {
		return !u.shadowed || !u.canLogIn() || u.uid != 0 && !isPersonID(u.uid)
	})
	if len(lines) == 0 && len(shadowed) > 0 {
		p.add(Blocker, at(shadowPath).lacking(), "is %s: no password works, and PAM refuses key logins too", emptyOrMissing(state))
		return
	}
	for _, u := range shadowed {
		if !u.inShadow {
			p.add(p.lockedOut(u), atLine(shadowPath, lines[u.name]).with(passwdPath), "has no valid line for %s, who cannot log in", quote(u.name))
		}
	}
}

func (p *pass) checkGroup() {
	text, state := p.text(groupPath)
	if state == unknown || state == missing && !p.exists("/usr/bin/passwd") && !p.exists("/etc/gshadow") {
		return
	}
	if len(p.accounts().groups) == 0 {
		p.add(Blocker, at(groupPath).lacking(), "is %s: sudo's group rules match nobody, and services fail to start", emptyOrMissing(state))
		return
	}
	for _, r := range parseRecords(text) {
		if _, ok := r.id(2); !ok && !r.isNIS() {
			p.add(Warning, atLine(groupPath, r.line), "the line is malformed: that group does not exist")
		} else if members := r.field(3); len(members) > 1 && strings.HasSuffix(members, "\r") {
			p.add(Warning, atLine(groupPath, r.line), "the line ends in a carriage return: the last member of %s is not recognised", quote(r.field(0)))
		}
	}
}

func emptyOrMissing(state presence) string {
	if state == missing {
		return "missing"
	}
	return "empty"
}
