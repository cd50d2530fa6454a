package network_test

import (
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
)

func TestNetplanRoutesAndLinks(t *testing.T) {
	const name = "/etc/netplan/a.yaml"
	const blocker = "blocker " + name + ":1 "
	network := func(text string) check.File { return checktest.File("network: {" + text + "}\n") }
	only := func(text string) check.Overlay { return check.Overlay{name: network(text)} }
	device := func(text string) check.Overlay { return only("ethernets: {e: {" + text + "}}") }
	checktest.Play(t, []checktest.Scenario{
		{"sound routes", device(`routes: [{to: default, via: 192.0.2.1}, {to: "::/0", via: "fe80::1", on-link: true}]`), ""},
		{"misspelt default", device("routes: [{to: defalt, via: 192.0.2.1}]"), blocker + "neither"},
		{"misspelt via", device("routes: [{to: default, vai: 192.0.2.1}]"), blocker + "(via?)"},
		{"a route to nowhere", device("routes: [{via: 192.0.2.1}]"), blocker + "has no"},
		{"comma forgotten", device("nameservers: {addresses: [192.0.2.1 192.0.2.2]}"), blocker + "comma"},
		{"undefined member", only("bonds: {b: {interfaces: [e]}}"), blocker + "defines"},
		{"undefined link", only("vlans: {v: {id: 2, link: e}}"), blocker + "defines"},
		{"no id", only("ethernets: {e: {}}, vlans: {v: {link: e}}"), blocker + "no id"},
		{"completed elsewhere", checktest.With(only("vlans: {v: {link: e}}"), check.Overlay{"/lib/netplan/0.yaml": network("ethernets: {e: {}}, vlans: {v: {id: 2}}")}), ""},
		{"hidden by a file of its name", checktest.With(only("ethernets: {e: {}}"), check.Overlay{"/lib/netplan/a.yaml": network("bonds: {e: {}}")}), ""},
		{"short address", device("routes: [{to: 0/0, via: 192.0.2.1}]"), blocker + "neither"},
		{"two families", device(`routes: [{to: "::/0", via: 192.0.2.1}]`), blocker + "mixes"},
		{"default without a gateway", device("routes: [{to: default}]"), blocker + "via"},
		{"policy for nothing", device("routing-policy: [{table: 1}]"), blocker + "policy"},
		{"a key of another kind of device", device("id: 4"), blocker + "does not belong"},
		{"misspelt within match", device("match: {namme: e}"), blocker + "(name?)"},
		{"short hardware address", device(`match: {macaddress: "52:54:00:12:34"}`), blocker + "pairs"},
		{"no number", device("mtu: 9k"), blocker + "number"},
		{"renamed without a match", device("set-name: lan"), blocker + "no match"},
		{"uneven overrides", device("dhcp4: true, dhcp6: true, dhcp4-overrides: {use-dns: no}"), blocker + "same use-dns"},
		{"uneven overrides under NetworkManager", device("renderer: NetworkManager, dhcp4: true, dhcp6: true, dhcp4-overrides: {use-dns: no}"), ""},
		{"wildcard for a name", only(`ethernets: {"en*": {}}`), blocker + "wildcard"},
		{"misspelt bond mode", only("bonds: {b: {parameters: {mode: active-bakup}}}"), blocker + "one of"},
		{"member of two", only("ethernets: {e: {}}, bonds: {b: {interfaces: [e]}}, bridges: {c: {interfaces: [e]}}"), blocker + "already a member"},
		{"of two kinds", only("ethernets: {e: {}}, bonds: {e: {}}"), blocker + "among the ethernets"},
		{"only a document marker", check.Overlay{name: checktest.File("---")}, "blocker " + name + ":2 must hold keys"},
		{"a whole server", check.Overlay{name: checktest.File(checktest.ReadFile(t, "testdata/netplan-server.yaml"))}, ""},
		{"a whole laptop", check.Overlay{name: checktest.File(checktest.ReadFile(t, "testdata/netplan-laptop.yaml"))}, ""},
		{"patch ports", only("openvswitch: {ports: [[p, q]]}, bridges: {b: {interfaces: [p]}}"), ""},
	})
}

func TestAWifiPasswordWithoutItsKeyIsNotQuoted(t *testing.T) {
	change := check.Overlay{"/etc/netplan/a.yaml": checktest.File("network: {wifis: {w: {access-points: {home: {password:opensesame}}}}}\n")}
	findings := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), true).Run(change).Findings
	if len(findings) != 1 || strings.Contains(findings[0].Message, "sesame") {
		t.Errorf("got %v", findings)
	}
}

func TestNetplan(t *testing.T) {
	const name = "/etc/netplan/a.yaml"
	device := func(text string) check.Overlay {
		return check.Overlay{name: checktest.File("network:\n  version: 2\n  ethernets:\n    eth0:\n" + text + "\n")}
	}
	checktest.Play(t, []checktest.Scenario{
		{"typed by hand", device("      dhcp4: No # é\r\n      addresses: &a [192.0.2.2/24, \"2001:db8::2/64\"]\n    eth1: {addresses: *a}"), ""},
		{"only a comment", check.Overlay{name: checktest.File("# off\n")}, ""},
		{"tab", device("      dhcp4: true\n\tmtu: 1400"), "blocker " + name + ":5 invalid YAML"},
		{"lost indentation", device("      dhcp4: true\n    mtu: 1400"), "blocker " + name + ":6 must hold keys"},
		{"misspelt key", device("      adresses: []"), "blocker " + name + ":5 (addresses?)"},
		{"no prefix length", device("      addresses: [192.0.2.2]"), "blocker " + name + ":5 /length"},
		{"no list", device("      addresses: 192.0.2.2/24"), "blocker " + name + ":5 a list"},
		{"a key that may be new", device("      future-key: 1"), "warning " + name + ":5 unless it is new"},
		{"cut off", device(""), "blocker " + name + ":4 must hold keys"},
		{"bad flag", device("      dhcp4: ture"), "blocker " + name + ":5 true or false"},
	})
}
