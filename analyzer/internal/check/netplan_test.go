package check

import (
	"strings"
	"testing"
)

func TestNetplanRoutesAndLinks(t *testing.T) {
	const name = "/etc/netplan/a.yaml"
	const blocker = "blocker " + name + ":1 "
	network := func(text string) File { return file("network: {" + text + "}\n") }
	only := func(text string) Overlay { return Overlay{name: network(text)} }
	device := func(text string) Overlay { return only("ethernets: {e: {" + text + "}}") }
	play(t, []scenario{
		{"sound routes", device(`routes: [{to: default, via: 192.0.2.1}, {to: "::/0", via: "fe80::1", on-link: true}]`), ""},
		{"misspelt default", device("routes: [{to: defalt, via: 192.0.2.1}]"), blocker + "neither"},
		{"misspelt via", device("routes: [{to: default, vai: 192.0.2.1}]"), blocker + "(via?)"},
		{"a route to nowhere", device("routes: [{via: 192.0.2.1}]"), blocker + "has no"},
		{"comma forgotten", device("nameservers: {addresses: [192.0.2.1 192.0.2.2]}"), blocker + "comma"},
		{"undefined member", only("bonds: {b: {interfaces: [e]}}"), blocker + "defines"},
		{"undefined link", only("vlans: {v: {id: 2, link: e}}"), blocker + "defines"},
		{"no id", only("ethernets: {e: {}}, vlans: {v: {link: e}}"), blocker + "no id"},
		{"completed elsewhere", with(only("vlans: {v: {link: e}}"), Overlay{"/lib/netplan/0.yaml": network("ethernets: {e: {}}, vlans: {v: {id: 2}}")}), ""},
		{"hidden by a file of its name", with(only("ethernets: {e: {}}"), Overlay{"/lib/netplan/a.yaml": network("bonds: {e: {}}")}), ""},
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
		{"only a document marker", Overlay{name: file("---")}, "blocker " + name + ":2 must hold keys"},
		{"a whole server", Overlay{name: file(readFile(t, "testdata/netplan-server.yaml"))}, ""},
		{"a whole laptop", Overlay{name: file(readFile(t, "testdata/netplan-laptop.yaml"))}, ""},
		{"patch ports", only("openvswitch: {ports: [[p, q]]}, bridges: {b: {interfaces: [p]}}"), ""},
	})
}

func TestAWifiPasswordWithoutItsKeyIsNotQuoted(t *testing.T) {
	change := Overlay{"/etc/netplan/a.yaml": file("network: {wifis: {w: {access-points: {home: {password:opensesame}}}}}\n")}
	findings := open(t, soundRoot(t), soundDisks(), true).Run(change).Findings
	if len(findings) != 1 || strings.Contains(findings[0].Message, "sesame") {
		t.Errorf("got %v", findings)
	}
}
