package login

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
)

// checkAccounts looks at passwd, shadow and group.
func checkAccounts(p *check.Pass) {
	passwd, state := p.Text(accounts.PasswdPath)
	// A tree with no trace of accounts is a fragment of /etc, not a machine that lost them.
	traces := []string{accounts.ShadowPath, accounts.GroupPath, "/usr/bin/passwd"}
	if state == check.Missing && slices.ContainsFunc(traces, p.Exists) {
		p.Add(check.Blocker, check.At(accounts.PasswdPath).Lacking(), "passwd/missing", "is missing: nobody can log in")
	}
	if state == check.Present {
		checkPasswd(p, passwd)
		checkShadow(p)
		checkGroup(p)
	}
}

func checkPasswd(p *check.Pass, text string) {
	book := system.Accounts(p)
	rootLine := 0
	for r := range accounts.Records(text) {
		where := check.AtLine(accounts.PasswdPath, r.Line)
		switch u, ok := accounts.ParseAccount(r); {
		case r.IsNIS():
		case !ok && r.Field(0) == "root" && book.User("root") == nil:
			rootLine = r.Line
		case !ok:
			p.Add(check.Warning, where, "passwd/malformed", "the line is malformed: that account does not exist")
		case book.User(u.Name).Line != r.Line:
			p.Add(check.Warning, where, "passwd/listed-twice", "%s is listed twice: only the first line counts", conf.Quote(u.Name))
		case len(r.Fields) < 7:
			p.Add(check.Warning, where, "passwd/cut-short", "the line of %s is cut short: it gets no home or shell of its own", conf.Quote(u.Name))
		}
	}
	switch root := book.User("root"); {
	case root == nil:
		p.Add(check.Blocker, check.AtLine(accounts.PasswdPath, rootLine), "passwd/no-root", "has no valid line for root: root cannot log in, and sudo and many services fail")
	case root.UID != 0:
		p.Add(check.Blocker, check.AtLine(accounts.PasswdPath, root.Line), "passwd/root-id", "root's id is not 0: root and sudo have no privileges")
	}
	for _, u := range book.Users {
		if isInteractive(u) {
			checkShell(p, u)
		}
	}
}

// isInteractive reports whether an account is root's or a person's, and is meant to get a shell.
func isInteractive(u *accounts.Account) bool {
	if !u.CanLogIn() {
		return false
	}
	return u.UID == 0 || accounts.IsPersonID(u.UID)
}

// hasAccountTools tells a machine that has lost shadow or group from a tree that never had them.
func hasAccountTools(p *check.Pass) bool {
	return p.Exists("/usr/bin/passwd") || p.Exists("/etc/gshadow")
}

// lockedOut returns how bad it is that a user cannot log in.
func lockedOut(p *check.Pass, u *accounts.Account) check.Severity {
	book := system.Accounts(p)
	if u.Name == "root" {
		return check.Blocker
	}
	if system.IsAdmin(u) && !rootCanLogIn(p) &&
		!slices.ContainsFunc(book.People(), func(other *accounts.Account) bool { return other != u && system.IsAdmin(other) }) {
		return check.Blocker
	}
	return check.Warning
}

func rootCanLogIn(p *check.Pass) bool {
	root := system.Accounts(p).User("root")
	if root == nil || !root.CanLogIn() {
		return false
	}
	keys, _ := p.Locate(path.Join(root.Home, ".ssh/authorized_keys"))
	return root.HasPassword || keys != check.Missing
}

func checkShell(p *check.Pass, u *accounts.Account) {
	where := check.AtLine(accounts.PasswdPath, u.Line)
	if strings.HasSuffix(u.Shell, "\r") {
		p.Add(lockedOut(p, u), where, "passwd/crlf", "the line ends in a carriage return, which spoils the shell's name: %s cannot log in", conf.Quote(u.Name))
		return
	}
	if !path.IsAbs(u.Shell) {
		p.Add(lockedOut(p, u), where, "passwd/relative-shell", "the shell is not a full path: %s cannot log in", conf.Quote(u.Name))
		return
	}
	where = where.With(u.Shell)
	switch route, _ := p.Follow(u.Shell); {
	case p.Need(where, "the login shells exist", u.Shell) == check.Missing:
		p.Add(lockedOut(p, u), where.Lacking(), "passwd/shell-missing", "the shell %s is missing: %s cannot log in", u.Shell, conf.Quote(u.Name))
	case route.Kind == entry.Dir:
		p.Add(lockedOut(p, u), where, "passwd/shell-is-directory", "the shell %s is a directory: %s cannot log in", u.Shell, conf.Quote(u.Name))
	case route.Kind == entry.File && route.Mode&0o111 == 0:
		p.Add(lockedOut(p, u), where, "passwd/shell-not-executable", "the shell %s is not executable: %s cannot log in", u.Shell, conf.Quote(u.Name)).Fix = p.Mend(u.Shell, "chmod", "0755")
	}
}

func checkShadow(p *check.Pass) {
	text, state := p.Text(accounts.ShadowPath)
	book := system.Accounts(p)
	switch {
	case state == check.Unknown:
		return
	case state == check.Missing && p.Exists("/etc/tcb"): // each user has a shadow file there
		return
	case state == check.Missing && !hasAccountTools(p):
		return
	}
	lines := map[string]int{}
	for _, r := range slices.Backward(slices.Collect(accounts.Records(text))) {
		lines[r.Field(0)] = r.Line
	}
	shadowed := slices.DeleteFunc(slices.Clone(book.Users), func(u *accounts.Account) bool {
		return !u.Shadowed || !isInteractive(u)
	})
	if len(lines) == 0 && len(shadowed) > 0 {
		p.Add(check.Blocker, check.At(accounts.ShadowPath).Lacking(), "shadow/empty", "is %s: no password works, and PAM refuses key logins too", emptyOrMissing(state))
		return
	}
	for _, u := range shadowed {
		if !u.InShadow {
			p.Add(lockedOut(p, u), check.AtLine(accounts.ShadowPath, lines[u.Name]).With(accounts.PasswdPath), "shadow/no-line", "has no valid line for %s, who cannot log in", conf.Quote(u.Name))
		}
	}
}

func checkGroup(p *check.Pass) {
	text, state := p.Text(accounts.GroupPath)
	neverHadOne := state == check.Missing && !hasAccountTools(p)
	if neverHadOne || state == check.Unknown {
		return
	}
	if len(system.Accounts(p).Groups) == 0 {
		p.Add(check.Blocker, check.At(accounts.GroupPath).Lacking(), "group/empty", "is %s: sudo's group rules match nobody, and services fail to start", emptyOrMissing(state))
		return
	}
	for r := range accounts.Records(text) {
		if _, ok := r.ID(2); !ok && !r.IsNIS() {
			p.Add(check.Warning, check.AtLine(accounts.GroupPath, r.Line), "group/malformed", "the line is malformed: that group does not exist")
		} else if members := r.Field(3); len(members) > 1 && strings.HasSuffix(members, "\r") {
			p.Add(check.Warning, check.AtLine(accounts.GroupPath, r.Line), "group/crlf", "the line ends in a carriage return: the last member of %s is not recognised", conf.Quote(r.Field(0)))
		}
	}
}

func emptyOrMissing(state check.Presence) conf.Prose {
	if state == check.Missing {
		return "missing"
	}
	return "empty"
}
