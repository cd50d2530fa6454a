package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// packetFilter is a firewall that is set up at boot to refuse what it does not allow.
type packetFilter struct {
	name  string
	where place // of the policy, with every file that holds rules
	// admits errs toward yes.
	admits func(port int) bool
}

// checkFirewall looks for a default-deny policy with no rule for sshd. That is
// only a warning, since other programs may add rules as the machine runs.
func checkFirewall(p *pass) {
	filters := slices.Concat(p.ufw(), p.nftables(), p.savedIptables())
	if len(filters) == 0 {
		return
	}
	// checkSSH reports the mistakes in sshd's files.
	config := p.quiet().readSSHConfig()
	if config == nil || config.partial {
		return
	}
	ports := config.ports()
	for _, f := range filters {
		if len(ports) > 0 && !slices.ContainsFunc(ports, f.admits) {
			p.add(Warning, f.where.with(config.files...), "%s refuses by default, and no rule opens sshd's port %d: new SSH connections are dropped", f.name, ports[0])
		}
	}
}

// shellSetting returns the last plain assignment to a variable in a file, in lower case.
func (p *pass) shellSetting(file, name string) (value string, where place) {
	text, _ := p.text(file)
	for number, line := range settings(text) {
		if rest, ok := strings.CutPrefix(line, name+"="); ok {
			rest, _, _ = strings.Cut(rest, "#")
			value, where = strings.ToLower(strings.Trim(rest, "\"' \t")), atLine(file, number)
		}
	}
	return value, where
}

func (p *pass) ufw() []packetFilter {
	enabled, where := p.shellSetting("/etc/ufw/ufw.conf", "ENABLED")
	policy, _ := p.shellSetting("/etc/default/ufw", "DEFAULT_INPUT_POLICY")
	if enabled != "yes" || policy == "accept" || p.findUnit("ufw.service").masked() {
		return nil
	}
	where = where.with("/etc/default/ufw")
	var rules string
	for _, name := range [...]string{"before", "user", "after", "user6"} {
		file := "/etc/ufw/" + name + ".rules"
		text, state := p.text(file)
		if state == unknown {
			return nil
		}
		where, rules = where.with(file), rules+text+"\n"
	}
	return []packetFilter{{"ufw", where, func(port int) bool { return iptablesAdmit(rules, port) }}}
}

// savedIptables reads what netfilter-persistent restores.
func (p *pass) savedIptables() []packetFilter {
	const file = "/etc/iptables/rules.v4"
	if len(p.enabledBy("netfilter-persistent.service", "wants")) == 0 {
		return nil
	}
	rules, _ := p.text(file)
	for number, line := range settings(rules) {
		if hasAnyPrefix(line, ":INPUT DROP", "-A INPUT -j DROP", "-A INPUT -j REJECT") {
			return []packetFilter{{"iptables", atLine(file, number), func(port int) bool { return iptablesAdmit(rules, port) }}}
		}
	}
	return nil
}

// iptablesAdmit reports whether some incoming rule of an iptables-save text may accept a new connection to a port.
func iptablesAdmit(rules string, port int) bool {
	for _, line := range settings(rules) {
		args := fields(line)
		option := func(names ...string) string {
			if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(names, arg) }); i >= 0 && i+1 < len(args) {
				return strings.ToLower(args[i+1])
			}
			return ""
		}
		chain, protocol, state := option("-A", "-I"), option("-p", "--protocol"), option("--ctstate", "--state")
		ports := option("--dport", "--dports", "--destination-port")
		if strings.HasSuffix(option("-j"), "accept") && !strings.HasSuffix(chain, "-accept") &&
			!strings.Contains(chain, "output") && !strings.Contains(chain, "forward") && option("-i") != "lo" &&
			words(" - tcp all 6 ").has(cmp.Or(protocol, "-")) && (state == "" || strings.Contains(state, "new")) &&
			(ports == "" || slices.ContainsFunc(strings.Split(ports, ","), func(item string) bool { return coversPort(item, ":", port) })) {
			return true
		}
	}
	return false
}

// coversPort reads a port, or a range with the given separator.
func coversPort(item, separator string, port int) bool {
	first, last, isRange := strings.Cut(item, separator)
	low, err := strconv.Atoi(first)
	if !isRange {
		return err == nil && low == port || item == "ssh" && port == 22
	}
	high, _ := strconv.Atoi(last)
	return low <= port && port <= high
}
