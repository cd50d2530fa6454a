package check

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/check/sshd"
	"smartconfig/shared/entry"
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

// takesOtherThanKeys reports whether a user without a key has a way in. Only PAM asks keyboard-interactive questions.
func (c *sshConfig) takesOtherThanKeys(b *sshBlock) bool {
	return c.on(b, "passwordauthentication") || c.on(b, "kbdinteractiveauthentication") && c.on(b, "usepam") ||
		c.on(b, "gssapiauthentication") || c.on(b, "hostbasedauthentication")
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
		c.checkKeys(admitted)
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

// keyFault is a reason why sshd distrusts a user's keys.
type keyFault struct {
	user      *user
	path, fix string
	what      string
}

// checkKeys looks at the keys of those whom sshd admits.
func (c *sshConfig) checkKeys(admitted []*user) {
	var faults []keyFault
	var sought []string
	someoneGetsIn := c.accounts().partial
	for _, u := range admitted {
		for _, b := range c.blocksFor(u) {
			passwordWorks := u.hasPassword && (u.uid != 0 || c.on(b, "permitrootlogin"))
			someoneGetsIn = someoneGetsIn || c.takesOtherThanKeys(b) && (passwordWorks || !c.on(b, "passwordauthentication")) ||
				cmp.Or(c.value(b, "authorizedkeyscommand"), "none") != "none" || cmp.Or(c.value(b, "trustedusercakeys"), "none") != "none"
			for _, file := range c.keyFiles(b, u) {
				sought = append(sought, file)
				state, _ := c.locate(file)
				if route, _ := c.Follow(file); state == missing || state == present && route.Stamp.Size == 0 {
					continue
				}
				found := c.distrusted(u, file)
				faults, someoneGetsIn = append(faults, found...), someoneGetsIn || len(found) == 0
			}
		}
	}
	severity := Blocker
	if someoneGetsIn {
		severity = Warning
	}
	for _, f := range faults {
		c.add(severity, at(f.path), "%s: sshd refuses the keys of %s", f.what, quote(f.user.name)).Fix = f.fix
	}
	// Only a warning, since an image gets its keys when it first boots.
	if !someoneGetsIn && len(faults) == 0 && !c.on(c.global, "passwordauthentication") {
		c.add(Warning, c.blame("passwordauthentication").with(sought...), "passwords are off, and no account has an authorized key: nobody gets in over SSH")
	}
}

func (c *sshConfig) keyFiles(b *sshBlock, u *user) (files []string) {
	if !c.on(b, "pubkeyauthentication") {
		return nil
	}
	patterns := []string{".ssh/authorized_keys", ".ssh/authorized_keys2"}
	if settings := c.lookup(b, "authorizedkeysfile"); len(settings) > 0 {
		patterns = settings[0].Args
	}
	for _, file := range patterns {
		if strings.ContainsAny(file, "%~") {
			file = strings.NewReplacer("%%", "%", "%h", u.home, "~/", u.home+"/", "%u", u.name, "%U", strconv.Itoa(int(u.uid))).Replace(file)
		}
		if !path.IsAbs(file) {
			file = u.home + "/" + file
		}
		files = append(files, path.Join("/", file))
	}
	return files
}

// distrusted applies StrictModes to a key file and its directories, up to the home.
// Group write is let pass for the user's own group, as Debian's sshd does.
func (c *sshConfig) distrusted(u *user, file string) (faults []keyFault) {
	route, _ := c.Follow(file)
	home, _ := c.Follow(u.home)
	if !route.Exists() || !c.on(c.global, "strictmodes") {
		return nil
	}
	for file = route.End; file != "/"; file, _ = entry.Split(file) {
		info, _ := c.Lstat(file)
		if info.UID != u.uid && !c.ownedByRoot(info) {
			faults = append(faults, keyFault{u, file, c.mend(file, "chown", strconv.Itoa(int(u.uid))), "belongs to another user"})
		}
		if info.Mode&0o002 != 0 || info.Mode&0o020 != 0 && info.GID != u.gid && c.checker.owner == 0 {
			faults = append(faults, keyFault{u, file, c.mend(file, "chmod", "go-w"), "can be written by others"})
		}
		if file == home.End {
			break
		}
	}
	return faults
}
