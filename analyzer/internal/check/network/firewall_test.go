package network_test

import (
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/distro"
)

func TestFirewall(t *testing.T) {
	ufw := func(rule string) check.Overlay {
		return check.Overlay{
			"/etc/ufw/ufw.conf": checktest.File("ENABLED=yes\n"), "/etc/ufw/user.rules": checktest.File("-A ufw-user-input " + rule + "\n"),
			"/etc/ufw/before.rules": checktest.File("-A ufw-before-input -i lo -j ACCEPT\n-A ufw-before-input -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT\n"),
		}
	}
	enabled := func(unit string) check.Overlay {
		return check.Overlay{distro.LocalUnits + "/sysinit.target.wants/" + unit: checktest.Link("/lib/systemd/system/" + unit)}
	}
	script := func(before, rules string) check.Overlay {
		return check.Overlay{"/etc/nftables.conf": checktest.File(before + "\ntable inet f {\n chain in {\n  type filter hook input priority 0; policy drop;\n" +
			"  iif \"lo\" accept\n  ct state { established, related } accept\n  " + rules + "\n }\n chain out { type filter hook output priority 0; accept; }\n}\n")}
	}
	nft := func(before, rules string) check.Overlay {
		return checktest.With(script(before, rules), enabled("nftables.service"))
	}
	const closed = "warning /etc/nftables.conf:4 port 22"
	checktest.Play(t, []checktest.Scenario{
		{"ufw allows", ufw("-p tcp --dport 22 -j ACCEPT"), ""},
		{"ufw limits", ufw("-p tcp -m multiport --dports 80,20:25 -j ufw-user-limit-accept"), ""},
		{"ufw trusts an address", ufw("-s 192.0.2.1 -j ACCEPT"), ""},
		{"ufw allows only UDP", ufw("-p udp --dport 22 -j ACCEPT"), "warning /etc/ufw/ufw.conf:1"},
		{"sshd moved", checktest.With(ufw("-p tcp --dport 22 -j ACCEPT"), check.Overlay{checktest.SSHDConfig: checktest.File("Port 2222\n")}), "warning /etc/ufw/ufw.conf:1 port 2222"},
		{"nftables closed", nft("", "tcp dport 80 accept # not 22"), closed},
		{"nftables not enabled", script("", ""), ""},
		{"by name in a list", nft("", "tcp dport { http,\n ssh } accept"), ""},
		{"by variable", nft("define admin = { 20-25 }", "tcp dport $admin accept"), ""},
		{"by set", nft("table inet f { set open { type inet_service; elements = { 22 } } }", "tcp dport @open accept"), ""},
		{"by include", checktest.With(nft("", `include "/etc/nft.d/*"`), check.Overlay{"/etc/nft.d/a": checktest.File("tcp dport 22 accept\n")}), ""},
		{"iptables closed", checktest.With(enabled("netfilter-persistent.service"), check.Overlay{"/etc/iptables/rules.v4": checktest.File("*filter\n:INPUT DROP [0:0]\n")}), "warning /etc/iptables/rules.v4:2"},
	})
}
