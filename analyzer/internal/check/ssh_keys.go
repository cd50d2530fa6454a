package check

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"smartconfig/shared/entry"
)

// keyFault is a reason why sshd distrusts a user's keys.
type keyFault struct {
	user      *user
	path, fix string
	what      string
}

// checkKeys returns those of the admitted who have a password or a key that sshd takes.
func (c *sshConfig) checkKeys(admitted []*user) (entering []*user) {
	var faults []keyFault
	var sought []string
	for _, u := range admitted {
		enters, own, files := c.credentials(u)
		faults, sought = append(faults, own...), append(sought, files...)
		if enters {
			entering = append(entering, u)
		}
	}
	severity := Blocker
	if len(entering) > 0 || c.hasUnseenCredentials() {
		severity = Warning
	}
	for _, f := range faults {
		c.add(severity, at(f.path), "%s: sshd refuses the keys of %s", f.what, quote(f.user.name)).Fix = f.fix
	}
	if len(entering) == 0 && len(faults) == 0 {
		c.reportNoCredentials(severity, sought)
	}
	return entering
}

// credentials reports whether a user can authenticate, what spoils their keys, and where those were sought.
func (c *sshConfig) credentials(u *user) (enters bool, faults []keyFault, sought []string) {
	for _, b := range c.blocksFor(u) {
		enters = enters || c.asksPasswords(b) && u.hasPassword && (u.uid != 0 || c.on(b, "permitrootlogin"))
		for _, file := range c.keyFiles(b, u) {
			sought = append(sought, file)
			state, _ := c.locate(file)
			if route, _ := c.Follow(file); state == missing || state == present && route.Stamp.Size == 0 {
				continue
			}
			found := c.distrusted(u, file)
			faults, enters = append(faults, found...), enters || len(found) == 0
		}
	}
	return enters, faults, sought
}

// hasUnseenCredentials reports whether someone may authenticate with what no local file shows.
func (c *sshConfig) hasUnseenCredentials() bool {
	const localModules words = " pam_unix.so pam_deny.so pam_permit.so pam_env.so pam_cap.so pam_faillock.so pam_faildelay.so pam_nologin.so "
	return c.accounts().partial || c.exists("/etc/auto.master") || slices.ContainsFunc(c.blocks(), func(b *sshBlock) bool {
		return c.on(b, "gssapiauthentication") || c.on(b, "hostbasedauthentication") || c.on(b, "kerberosauthentication") ||
			cmp.Or(c.value(b, "authorizedkeyscommand"), "none") != "none" || cmp.Or(c.value(b, "trustedusercakeys"), "none") != "none" ||
			c.asksPasswords(b) && slices.ContainsFunc(c.sshStack("auth"), func(s pamStep) bool { return !localModules.has(path.Base(s.module)) })
	})
}

// reportNoCredentials gives a blocker only where something shows that SSH is how people get in.
func (c *sshConfig) reportNoCredentials(severity Severity, sought []string) {
	book := c.accounts()
	hadKeys := slices.ContainsFunc(book.users, func(u *user) bool {
		if !u.canLogIn() {
			return false
		}
		files, _ := c.Glob(path.Join("/", u.home, ".ssh/auth*"))
		return len(files) > 0
	})
	listed := len(c.global.settings["allowusers"])+len(c.global.settings["allowgroups"]) > 0
	noConsole := len(book.people()) > 0 && !slices.ContainsFunc(book.users, func(u *user) bool { return u.canLogIn() && u.hasPassword })
	if c.mayBeProvisioned() || !hadKeys && !listed && !noConsole {
		severity = Warning
	}
	keywords := []string{"allowusers", "allowgroups", "authorizedkeysfile"}
	cause := "no account that sshd admits has a usable password or an authorized key"
	if !c.asksPasswords(c.global) {
		keywords = slices.Insert(keywords, 2, "passwordauthentication")
		cause = "passwords are off, and no account has an authorized key that sshd reads"
	} else if !hadKeys && !listed {
		return // as installed
	}
	if files := c.global.settings["authorizedkeysfile"]; hadKeys && len(files) > 0 && !slices.ContainsFunc(files[0].Args, func(file string) bool {
		return strings.HasSuffix(file, ".ssh/authorized_keys")
	}) {
		keywords = []string{"authorizedkeysfile"}
	}
	outcome := "nobody gets in over SSH"
	if c.hasUnseenCredentials() {
		outcome = "SSH logins rest on credentials from elsewhere"
	}
	c.add(severity, c.blame(keywords...).with(sought...).with(shadowPath), "%s: %s", cause, outcome)
}

func expandTokens(text string, u *user) string {
	if !strings.ContainsAny(text, "%~") {
		return text
	}
	return strings.NewReplacer("%%", "%", "%h", u.home, "~/", u.home+"/", "%u", u.name, "%U", strconv.Itoa(int(u.uid))).Replace(text)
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
		if file = expandTokens(file, u); !path.IsAbs(file) {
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
