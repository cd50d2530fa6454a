package check

import (
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/check/sudoers"
)

// checkGrants looks for a policy that is well formed but lets nobody in.
func (s *sudoPolicy) checkGrants() {
	where := at(sudoersPath).with(s.files...)
	if len(s.rules) == 0 {
		s.add(Blocker, where, "has no rule: nobody can use sudo")
		return
	}
	accounts := s.accounts()
	people := accounts.people()
	if accounts.partial || len(people) == 0 || slices.ContainsFunc(people, s.grants) {
		return
	}
	where = where.with(passwdPath, groupPath)
	switch admins := slices.ContainsFunc(people, (*user).isAdmin); {
	case admins && !s.rootCanLogIn():
		s.add(Blocker, where, "no rule covers the administrators' group, and root cannot log in: nobody can become root")
	case admins:
		s.add(Warning, where, "no rule covers the administrators' group: only root can use sudo")
	case !s.rootCanLogIn():
		severity := Blocker
		if s.hasOtherWayToRoot() {
			severity = Warning
		}
		s.add(severity, where.with(shadowPath), "no rule covers any user, and root has no password or key: nobody can become root")
	}
}

// hasOtherWayToRoot looks beyond the people's rules and root's own password and key file.
func (s *sudoPolicy) hasOtherWayToRoot() bool {
	book, ssh := s.accounts(), s.quiet().readSSHConfig()
	// Without any group, the fault is that file's.
	if len(book.groups) == 0 || s.mayBeProvisioned() || s.exists("/etc/doas.conf") || s.exists("/root/.k5login") ||
		ssh != nil && (ssh.partial || ssh.hasUnseenCredentials()) {
		return true
	}
	return slices.ContainsFunc(book.users, func(u *user) bool {
		if !u.canLogIn() || u.uid != 0 && !s.grants(u) {
			return false
		}
		if u.hasPassword || ssh == nil {
			return u.hasPassword
		}
		enters, _, _ := ssh.credentials(u)
		return enters
	})
}

func (s *sudoPolicy) grants(u *user) bool {
	return slices.ContainsFunc(s.rules, func(rule sudoers.Rule) bool { return s.mayCover(rule.Users, u, map[string]bool{}) })
}

// mayCover errs toward yes: it disregards exceptions, and trusts what it cannot look up.
func (s *sudoPolicy) mayCover(members []sudoers.Member, u *user, tried map[string]bool) bool {
	return slices.ContainsFunc(members, func(m sudoers.Member) bool {
		if m.Negated || tried[m.Name] {
			return false
		}
		tried[m.Name] = true
		if group, ok := strings.CutPrefix(m.Name, "%"); ok {
			return strings.IndexAny(group, ":#") == 0 ||
				slices.ContainsFunc(u.groups, func(name string) bool { return strings.EqualFold(name, group) })
		}
		return m.Name == "ALL" || m.Name[0] == '+' || strings.EqualFold(m.Name, u.name) || m.Name == "#"+strconv.Itoa(int(u.uid)) ||
			s.mayCover(s.aliases[sudoers.AliasName{Kind: sudoers.User, Name: m.Name}], u, tried)
	})
}
