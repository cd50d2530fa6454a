package check

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/sshd"
)

// Whether someone can log in is judged generously: any Match block that could
// apply to a user is tried, whatever address or port it asks for.

func (c *sshConfig) blocks() []*sshBlock { return append([]*sshBlock{c.global}, c.matches...) }

func (c *sshConfig) blocksFor(u *user) []*sshBlock {
	return slices.DeleteFunc(c.blocks(), func(b *sshBlock) bool {
		return slices.ContainsFunc(b.criteria, func(test sshd.Criterion) bool {
			return test.Name == "user" && !test.Admits(u.name) || test.Name == "group" && !test.Admits(u.groups...)
		})
	})
}

// blame returns the first global line with one of the keywords, tied to every file that has a say.
func (c *sshConfig) blame(keywords ...string) place {
	for _, keyword := range keywords {
		if settings := c.global.settings[keyword]; len(settings) > 0 {
			return settings[0].where.with(c.files...)
		}
	}
	return at(c.files[0]).with(c.files...)
}

func (c *sshConfig) on(b *sshBlock, keyword string) bool { return c.value(b, keyword) == "yes" }

// asksPasswords counts keyboard-interactive questions too, which only PAM asks.
func (c *sshConfig) asksPasswords(b *sshBlock) bool {
	return c.on(b, "passwordauthentication") || c.on(b, "kbdinteractiveauthentication") && c.on(b, "usepam")
}

// takesOtherThanKeys reports whether a user without a key has a way in.
func (c *sshConfig) takesOtherThanKeys(b *sshBlock) bool {
	return c.asksPasswords(b) || c.on(b, "gssapiauthentication") || c.on(b, "hostbasedauthentication")
}

// checkMethods reports whether there is any way to authenticate.
func (c *sshConfig) checkMethods() bool {
	if required := c.global.settings["authenticationmethods"]; len(required) > 0 && required[0].Args[0] != "any" {
		possible := slices.ContainsFunc(required[0].Args, func(list string) bool {
			return !slices.ContainsFunc(strings.Split(list, ","), func(method string) bool {
				return method != "" && method != "none" && !c.on(c.global, sshd.MethodKeyword(method))
			})
		})
		if !possible {
			c.add(Blocker, c.blame("authenticationmethods"), "AuthenticationMethods needs a method that is turned off: sshd will not start")
			return false
		}
	}
	if !slices.ContainsFunc(c.blocks(), func(b *sshBlock) bool { return c.on(b, "pubkeyauthentication") || c.takesOtherThanKeys(b) }) {
		c.add(Blocker, c.blame("pubkeyauthentication"), "passwords and keys are both off: nobody can log in over SSH")
		return false
	}
	return true
}

func (c *sshConfig) checkAdmission() {
	book := c.accounts()
	admitted := slices.DeleteFunc(slices.Clone(book.users), func(u *user) bool {
		return !u.canLogIn() || !slices.ContainsFunc(c.blocksFor(u), func(b *sshBlock) bool { return c.admits(b, u) })
	})
	if len(admitted) > 0 {
		if entering := c.checkKeys(admitted); len(entering) > 0 {
			admitted = entering
		}
		c.checkSessions(admitted)
		c.checkPAMAccess(admitted)
		return
	}
	lists := []string{"allowusers", "allowgroups", "denyusers", "denygroups"}
	where := c.blame(append(lists, "permitrootlogin")...).with(passwdPath, groupPath)
	var given []string
	for _, keyword := range lists {
		if settings := c.global.settings[keyword]; len(settings) > 0 {
			given = append(given, settings[0].Spelling)
		}
	}
	switch {
	case len(given) > 0 && book.partial:
		c.add(Unchecked, where, "%s admits no local account, and others cannot be looked up", strings.Join(given, " with "))
	case len(given) > 0:
		c.add(Blocker, where, "%s leaves no account that can log in: nobody gets in over SSH", strings.Join(given, " with "))
	case !book.partial && c.value(c.global, "permitrootlogin") == "no":
		c.add(Warning, where, "root is refused, and no other account has a shell: nobody gets in over SSH")
	}
}

func (c *sshConfig) admits(b *sshBlock, u *user) bool {
	// listed also reports whether the keyword is given at all.
	listed := func(keyword string, names ...string) (listed, given bool) {
		for _, s := range c.lookup(b, keyword) {
			for _, pattern := range s.Args {
				// USER@HOST allows from somewhere, and denies only from there.
				if at := strings.LastIndexByte(pattern, '@'); at >= 0 && (keyword == "allowusers" || pattern[at:] == "@*") {
					pattern = pattern[:at]
				}
				given = true
				listed = listed || slices.ContainsFunc(names, func(name string) bool { return sshd.Matches(pattern, name) })
			}
		}
		return listed, given
	}
	userDenied, _ := listed("denyusers", u.name)
	groupDenied, _ := listed("denygroups", u.groups...)
	userAllowed, usersListed := listed("allowusers", u.name)
	groupAllowed, groupsListed := listed("allowgroups", u.groups...)
	return !userDenied && !groupDenied && userAllowed == usersListed && groupAllowed == groupsListed &&
		(u.uid != 0 || c.value(b, "permitrootlogin") != "no")
}
