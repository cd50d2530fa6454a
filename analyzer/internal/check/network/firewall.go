package network

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/login"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/firewall"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/conftext"
)

// packetFilter is a firewall that is set up at boot to refuse what it does not allow.
type packetFilter struct {
	name  string
	where check.Place // of the policy, with every file that holds rules
	// admits errs toward yes.
	admits func(port int) bool
}

// checkFirewall looks for a default-deny policy with no rule for sshd. That is
// only a warning, since other programs may add rules as the machine runs.
func checkFirewall(p *check.Pass) {
	filters := slices.Concat(ufw(p), nftables(p), savedIptables(p))
	if len(filters) == 0 {
		return
	}
	ports, files := login.SSHPorts(p)
	for _, f := range filters {
		if len(ports) > 0 && !slices.ContainsFunc(ports, f.admits) {
			p.Add(check.Warning, f.where.With(files...), "firewall/ssh-closed", "%s refuses by default, and no rule opens sshd's port %d: new SSH connections are dropped", f.name, ports[0])
		}
	}
}

// shellSetting returns the last plain assignment to a variable in a file, in lower case.
func shellSetting(p *check.Pass, file, name string) (value string, where check.Place) {
	text, _ := p.Text(file)
	for number, line := range conftext.Settings(text) {
		if rest, ok := strings.CutPrefix(line, name+"="); ok {
			rest, _, _ = strings.Cut(rest, "#")
			value, where = strings.ToLower(strings.Trim(rest, "\"' \t")), check.AtLine(file, number)
		}
	}
	return value, where
}

func ufw(p *check.Pass) []packetFilter {
	enabled, where := shellSetting(p, "/etc/ufw/ufw.conf", "ENABLED")
	policy, _ := shellSetting(p, "/etc/default/ufw", "DEFAULT_INPUT_POLICY")
	if enabled != "yes" || policy == "accept" || system.FindUnit(p, "ufw.service").Masked() {
		return nil
	}
	where = where.With("/etc/default/ufw")
	var rules string
	for _, name := range [...]string{"before", "user", "after", "user6"} {
		file := "/etc/ufw/" + name + ".rules"
		text, state := p.Text(file)
		if state == check.Unknown {
			return nil
		}
		where, rules = where.With(file), rules+text+"\n"
	}
	return []packetFilter{{"ufw", where, func(port int) bool { return firewall.IptablesAdmit(rules, port) }}}
}

// savedIptables reads what netfilter-persistent restores.
func savedIptables(p *check.Pass) []packetFilter {
	const file = "/etc/iptables/rules.v4"
	if len(system.EnabledBy(p, "netfilter-persistent.service", "wants")) == 0 {
		return nil
	}
	rules, _ := p.Text(file)
	for number, line := range conftext.Settings(rules) {
		if conf.HasAnyPrefix(line, ":INPUT DROP", "-A INPUT -j DROP", "-A INPUT -j REJECT") {
			return []packetFilter{{"iptables", check.AtLine(file, number), func(port int) bool { return firewall.IptablesAdmit(rules, port) }}}
		}
	}
	return nil
}

// nftScript is what nftables loads at boot.
type nftScript struct {
	files []string
	rules firewall.Ruleset
	// partial is set if some rule may not have been seen.
	partial bool
}

func nftables(p *check.Pass) []packetFilter {
	links := system.EnabledBy(p, "nftables.service", "wants")
	if len(links) == 0 {
		return nil
	}
	var script nftScript
	for _, file := range distro.NftablesScripts {
		script.read(p, file)
	}
	p.Submit(check.Validator{
		Command: []string{"nft", "-c", "-f"}, Severity: check.Warning, Outcome: "no firewall is loaded at boot",
		Excuses: []string{"Operation not permitted", "not supported"},
	}, "/etc/nftables.conf", !p.Exists("/etc/nftables.conf"))
	refusal, refuses := script.rules.Refusal()
	if !refuses || script.partial {
		return nil
	}
	where := check.AtLine(refusal.File, refusal.Line).With(script.files...).With(links...)
	return []packetFilter{{"nftables", where, script.rules.Admits}}
}

func (n *nftScript) read(p *check.Pass, file string) {
	if slices.Contains(n.files, file) || len(n.files) > 1000 {
		return
	}
	text, state := p.Text(file)
	n.files = append(n.files, file)
	n.partial = n.partial || state == check.Unknown
	for _, s := range firewall.ParseNftables(file, text) {
		n.rules = append(n.rules, s)
		if pattern, ok := s.Included(); ok {
			for _, included := range p.Files(pattern) {
				n.read(p, included)
			}
		}
	}
}
