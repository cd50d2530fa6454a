package redact

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/scope"
)

// An outline returns how much of a private file's line may be shown.
type outline func(line string) int

// outlineOf picks out the formats that are known but for the command lines in them.
// A command may take a secret anywhere, so only its program is shown.
func outlineOf(file string) outline {
	dir := path.Dir(file)
	switch {
	case scope.InCronSpool(file):
		return crontabOutline(false)
	case file == "/etc/crontab", dir == "/etc/cron.d":
		return crontabOutline(true)
	case file == "/etc/network/interfaces", dir == "/etc/network/interfaces.d":
		return interfacesOutline
	}
	return keptPrefix
}

// crontabOutline keeps a job's schedule, its user if it has that column, and its
// program. It does so too for a job that is commented out.
func crontabOutline(hasUser bool) outline {
	return func(line string) int {
		start := len(line) - len(strings.TrimLeft(line, "# \t"))
		if hasAnyPrefix(line[start:], "SHELL=", "PATH=", "MAILTO=", "CRON_TZ=") {
			return len(line)
		}
		command := skipSchedule(line, start)
		if command == start {
			return keptPrefix(line)
		}
		if hasUser {
			command = skipPlainWord(line, command)
		}
		return skipPlainWord(line, command)
	}
}

// skipSchedule returns the start of what follows a cron schedule at i, or i if there is none.
func skipSchedule(line string, i int) int {
	const numericFields, allFields = 3, 5
	first := line[i:until(line, i, blank)]
	if equalsAnyFold(first, "@reboot", "@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly") {
		return skipWords(line, i, 1)
	}
	next := i
	for field := range allFields {
		word := line[next:until(line, next, blank)]
		if word == "" {
			return i
		}
		for name := range strings.FieldsFuncSeq(word, func(c rune) bool { return strings.ContainsRune("0123456789*,-/~", c) }) {
			isMonthOrDay := field >= numericFields && len(name) == len("mon") && all(name, letter)
			if !isMonthOrDay {
				return i
			}
		}
		next = skipWords(line, next, 1)
	}
	return next
}

// skipPlainWord skips the word at i if it is a name or a path, and not an assignment or quoted.
func skipPlainWord(line string, i int) int {
	word := line[i:until(line, i, blank)]
	if !all(strings.ReplaceAll(word, "/", ""), nameByte) {
		return i
	}
	return skipWords(line, i, 1)
}

// These are from interfaces(5), and from the packages that extend it.
var (
	interfacesHooks   = strings.Fields("pre-up up post-up pre-down down post-down")
	interfacesOptions = strings.Fields("auto iface mapping source source-directory rename no-auto-down no-scripts address netmask " +
		"network broadcast gateway metric pointopoint hwaddress mtu scope hostname accept_ra autoconf dhcp privext " +
		"mode local endpoint ttl provider wpa-ssid wpa-conf wpa-roam wpa-driver wireless-essid wireless-mode")
	// networkTools take no secret, but for ip's xfrm, macsec and sr.
	networkTools = strings.Fields("ip route ifconfig brctl bridge ethtool tc sysctl iptables ip6tables iptables-restore ip6tables-restore nft")
)

// interfacesOutline keeps the options that address and join network cards.
func interfacesOutline(line string) int {
	start, _ := skipLeader(line)
	option, value := line[start:until(line, start, blank)], skipWords(line, start, 1)
	switch {
	case slices.Contains(interfacesHooks, option):
		program := path.Base(line[value:until(line, value, blank)])
		if slices.Contains(networkTools, program) && !containsAny(line, "xfrm", "macsec", "hmac", ";", "&", "`", "$(", "| ") {
			return len(line)
		}
		return skipPlainWord(line, value)
	case slices.Contains(interfacesOptions, option), hasAnyPrefix(option, "allow-", "dns-", "bridge", "bond", "vlan", "vxlan", "ovs_"):
		return len(line)
	case hasAnyPrefix(option, "wpa-", "wireless-"):
		return value
	}
	return keptPrefix(line)
}
