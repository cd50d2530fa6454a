// Package system tells the checks what several classes of them need to know about
// a machine: its accounts, its units, its scripts, and whether it has ever booted.
//
// It reads only through a check.Pass, so its answers hold for an overlay too.
package system

import (
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/nsswitch"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/accounts"
)

// Accounts returns the machine's local accounts. The accounts check reports any failure to read them.
func Accounts(p *check.Pass) *accounts.Book {
	return check.Remember(p, "accounts", func() *accounts.Book {
		passwd, _ := p.Read(accounts.PasswdPath)
		groups, groupErr := p.Read(accounts.GroupPath)
		shadow, shadowErr := p.Read(accounts.ShadowPath)
		book := accounts.NewBook(passwd, groups, shadow)
		for _, u := range book.Users {
			// A shadow that cannot be read may hold any password.
			if u.Shadowed && !u.InShadow && shadowErr == nil {
				u.HasPassword = false
			}
		}
		groupsUnseen := groupErr != nil && p.Exists(accounts.GroupPath)
		if len(book.Users) == 0 || groupsUnseen || hasDirectoryService(p) {
			book.Partial = true
		}
		return book
	})
}

// IsAdmin reports whether an account is in a group that distributions let use sudo.
func IsAdmin(u *accounts.Account) bool {
	return slices.ContainsFunc(u.Groups, func(group string) bool { return slices.Contains(distro.AdminGroups, group) })
}

// NameSources returns where a database is looked up. The last line for it counts.
func NameSources(p *check.Pass, database string) (sources []string) {
	text, _ := p.Read(nsswitch.Path) // checkNsswitch reports a failure
	for _, order := range nsswitch.Parse(text) {
		if order.Database == database {
			sources = order.Sources
		}
	}
	return sources
}

// hasDirectoryService reports whether accounts may come from elsewhere than the local files.
func hasDirectoryService(p *check.Pass) bool {
	return slices.ContainsFunc(slices.Concat(nsswitch.Intended(NameSources(p, "passwd")), nsswitch.Intended(NameSources(p, "group"))), func(source string) bool {
		if source == "systemd" {
			return p.HoldsFiles("/etc/userdb") || p.HoldsFiles("/var/lib/systemd/home")
		}
		return !conf.Words(" files compat mymachines ").Has(source)
	})
}
