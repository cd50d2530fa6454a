package login

import (
	"cmp"
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/accounts"
)

// checkDropped names each account with a password or a key that an Allow list now
// leaves out, and that sshd used to admit. A Deny list names its accounts itself.
func (c *sshConfig) checkDropped() {
	if len(c.global.settings["allowusers"])+len(c.global.settings["allowgroups"]) == 0 {
		return
	}
	for _, u := range system.Accounts(c.Pass).Users {
		if !u.CanLogIn() || c.admitsSomehow(u) {
			continue
		}
		enters, _, _ := c.credentials(u)
		keyword := c.omittingList(u)
		if enters && keyword != "" && c.usedToAdmit(u) {
			where := c.blame(keyword).With(accounts.PasswdPath, accounts.GroupPath)
			spelling := conf.Prose(c.global.settings[keyword][0].Spelling)
			c.Add(check.Warning, where, "sshd/account-dropped", "%s leaves out %s, who could log in over SSH before", spelling, conf.Quote(u.Name))
		}
	}
}

func (c *sshConfig) admitsSomehow(u *accounts.Account) bool {
	return slices.ContainsFunc(c.blocksFor(u), func(b *sshBlock) bool { return c.admits(b, u) })
}

// omittingList returns the keyword of an Allow list that alone would refuse an account, if any.
func (c *sshConfig) omittingList(u *accounts.Account) string {
	if u.UID == 0 && c.value(c.global, "permitrootlogin") == "no" {
		return ""
	}
	for _, keyword := range [...]string{"allowusers", "allowgroups"} {
		alone := *c
		alone.global = &sshBlock{settings: map[string][]sshSetting{keyword: c.global.settings[keyword]}}
		if !alone.admits(alone.global, u) {
			return keyword
		}
	}
	return ""
}

// usedToAdmit judges an account that is newer than the earlier files as it is now.
func (c *sshConfig) usedToAdmit(u *accounts.Account) (admitted bool) {
	c.Earlier([]string{"/etc/ssh", accounts.PasswdPath, accounts.GroupPath}, func(then *check.Pass, _ bool) {
		earlier := readSSHConfig(then)
		account := cmp.Or(system.Accounts(then).User(u.Name), u)
		admitted = earlier != nil && !earlier.partial && account.CanLogIn() && earlier.admitsSomehow(account)
	})
	return admitted
}
