package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/entry"
)

// checkSSH asks whether sshd will start, and then whether it will let anyone in.
func checkSSH(p *pass) {
	defer p.excuseIfSSHIsOff()
	c := p.readSSHConfig()
	installed := p.exists(sshdProgram)
	if c == nil {
		if s := p.sshService(); s.config != "" {
			if p.need(s.named, "sshd's configuration exists", s.config) == missing {
				p.add(Blocker, s.named.lacking(s.config), "sshd is told to read %s, which is missing: sshd will not start", s.config)
			}
		} else if installed {
			p.add(Blocker, at(sshdConfigPath).lacking(), "is missing: sshd will not start")
		}
		return
	}
	if c.service.config != "" && c.service.testsDefault && !p.exists(sshdConfigPath) {
		p.add(Warning, at(sshdConfigPath).lacking(), "is missing, and the unit tests it whatever -f names: sshd may not start")
	}
	if c.service.overridden {
		c.partial = true
		p.add(Unchecked, at(c.files[0]), "cannot tell who gets in: sshd is started with -o or -h")
	}
	c.checkHostKeys(installed)
	c.checkCompanions()
	if book := p.accounts(); !book.partial && book.user("sshd") == nil && c.programHas("Privilege separation user %s does not exist") == present &&
		p.exists("/etc/debian_version") {
		p.add(Blocker, at(passwdPath), `has no user "sshd": sshd will not start`)
	}
	if p.exists("/etc/ssh/sshd_not_to_be_run") {
		p.add(Warning, at("/etc/ssh/sshd_not_to_be_run"), "exists: sshd is not started at boot")
	}
	if !c.partial && c.checkMethods() {
		c.checkAdmission()
		c.checkListeners()
		c.checkWrappers()
	}
}

// checkCompanions reports settings that sshd refuses for what is, or is not, beside them.
func (c *sshConfig) checkCompanions() {
	for _, keyword := range [...]string{"authorizedkeyscommand", "authorizedprincipalscommand"} {
		if command := c.value(c.global, keyword); command != "" && command != "none" && c.value(c.global, keyword+"user") == "" && !c.partial {
			s := c.global.settings[keyword][0]
			c.refuse(s, "%s needs %[1]sUser", s.Spelling)
		}
	}
	// Since 9.5 the first one wins. That release also dropped the limit on their number.
	var names []string
	for _, s := range c.global.settings["subsystem"] {
		if slices.Contains(names, s.Args[0]) && c.programHas("too many subsystems defined.") == present {
			s.where = s.where.with(c.files...)
			c.refuse(s, "the subsystem %s is defined twice", quote(s.Args[0]))
		}
		names = append(names, s.Args[0])
	}
	for _, s := range c.global.settings["revokedkeys"] {
		if file := s.Args[0]; path.IsAbs(file) && c.need(s.where, "the revocation list exists", file) == missing {
			c.add(Blocker, s.where.lacking(file), "the revocation list %s is missing: sshd refuses every key", file)
		}
	}
}

func (c *sshConfig) checkHostKeys(installed bool) {
	if c.value(c.global, "hostkeyagent") != "" {
		return
	}
	named := c.global.settings["hostkey"]
	var keys []string
	for _, s := range named {
		keys = append(keys, path.Join("/", s.Args[0]))
	}
	if len(named) == 0 {
		keys = []string{"/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key"}
	}
	var found, exposed []string
	for i, key := range keys {
		switch route, _ := c.Follow(key); {
		case route.Kind == entry.File && route.Stamp.Size > 0 && !strings.HasSuffix(key, ".pub"):
			found = append(found, key)
			// sshd minds the mode only of a key that root owns. Red Hat's lets a group read it.
			if c.ownedByRoot(route.Info) && (route.Mode&0o037 != 0 || route.Mode&0o040 != 0 && !slices.Contains(c.accounts().groups[route.GID], "ssh_keys")) {
				exposed = append(exposed, key)
			}
		case len(named) > 0 && c.need(named[i].where, "its host keys exist", key) == unknown:
			return
		case len(named) > 0:
			c.add(Warning, named[i].where.lacking(key), "%s is missing or no private key: sshd goes without it", key)
		}
	}
	outcome := "sshd ignores it, and clients that know this key refuse to connect"
	if len(exposed) == len(found) {
		outcome = "sshd will not start"
	}
	for _, key := range exposed {
		c.add(Blocker, at(key), "others than root have access to this host key: %s", outcome).Fix = c.mend(key, "chmod", "0600")
	}
	if len(found) == 0 && !c.partial && c.lostHostKeys(installed, named) {
		c.add(Blocker, at(c.files[0]).lacking(keys...), "there is no host key: sshd will not start; ssh-keygen -A makes the usual ones")
	}
}

// lostHostKeys tells a machine without keys from a copy that leaves them out,
// and from an image that makes them at its next boot.
func (c *sshConfig) lostHostKeys(installed bool, named []sshSetting) bool {
	if usual, _ := c.Glob("/etc/ssh/ssh_host_*_key"); len(usual) > 0 && len(named) > 0 {
		return true
	}
	makers, _ := c.Glob("/usr/lib/systemd/system/ssh*keygen*.service")
	return installed && len(makers) == 0 && !c.awaitsFirstBoot()
}
