package check

import "testing"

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
		{"patch ports", only("openvswitch: {ports: [[p, q]]}, bridges: {b: {interfaces: [p]}}"), ""},
	})
}
