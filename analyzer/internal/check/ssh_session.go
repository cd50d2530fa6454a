package check

import (
	"net"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// checkSessions looks for a global setting that keeps everyone from a shell, and that no Match block lifts.
func (c *sshConfig) checkSessions(admitted []*user) {
	severity := Blocker
	if c.accounts().partial && len(c.matches) > 0 { // a block may be for an account that is not in view
		severity = Warning
	}
	forAll := func(keyword string, holds func(value string, u *user) bool) bool {
		return len(c.global.settings[keyword]) > 0 && !slices.ContainsFunc(admitted, func(u *user) bool {
			return slices.ContainsFunc(c.blocksFor(u), func(b *sshBlock) bool { return !holds(c.lookup(b, keyword)[0].Args[0], u) })
		})
	}
	isZero := func(value string, _ *user) bool {
		n, err := strconv.Atoi(value)
		return err == nil && n == 0
	}
	givesNoShell := func(command string, _ *user) bool {
		program, _, _ := strings.Cut(command, " ")
		return words(" internal-sftp sftp-server nologin false true ").has(path.Base(program))
	}
	confines := func(dir string, _ *user) bool { return !strings.EqualFold(dir, "none") && dir != "/" }
	lacksShell := func(dir string, u *user) bool {
		shell := path.Join("/", expandTokens(dir, u), u.shell)
		state, _ := c.locate(shell)
		// A link within the chroot leads elsewhere than it seems to from outside.
		return confines(dir, u) && state == missing && !c.IsLink(shell) && !c.IsLink(path.Dir(shell))
	}
	const noShell = "nobody gets in to a shell over SSH"
	switch {
	case forAll("maxauthtries", isZero):
		c.add(severity, c.blame("maxauthtries"), "MaxAuthTries is 0: nobody gets in over SSH")
	case forAll("maxsessions", isZero):
		c.add(severity, c.blame("maxsessions"), "MaxSessions is 0: "+noShell)
	case forAll("forcecommand", givesNoShell):
		c.add(severity, c.blame("forcecommand"), "ForceCommand applies to everyone, as if its Match line were lost: "+noShell)
	case forAll("chrootdirectory", lacksShell):
		c.add(severity, c.blame("chrootdirectory"), "ChrootDirectory applies to everyone, as if its Match line were lost: "+noShell)
	case forAll("chrootdirectory", confines):
		c.add(Warning, c.blame("chrootdirectory"), "ChrootDirectory applies to everyone: administrators are confined too")
	}
}

// checkListeners only warns, since a tunnel may lead to a loopback address.
func (c *sshConfig) checkListeners() {
	addresses := c.global.settings["listenaddress"]
	if len(addresses) > 0 && !slices.ContainsFunc(addresses, func(s sshSetting) bool { return !isLoopback(s.Args[0]) }) {
		c.add(Warning, c.blame("listenaddress"), "sshd listens only on the loopback address: nobody gets in over SSH but through a tunnel")
	}
}

// isLoopback takes a host with or without a port, or a network as access tables write it.
func isLoopback(host string) bool {
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return address.IsLoopback() || strings.HasPrefix(host, "127.") || strings.EqualFold(host, "localhost")
}
