package network_test

import (
	"testing"

	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/check/network"
)

func FuzzNetplan(f *testing.F) {
	checktest.Fuzz(f, network.Netplan, "/etc/netplan/a.yaml", "network:\n  ethernets: &e\n    a: {addresses: [1.2.3.4/8], nameservers: {search: [b]}}\n  vlans: *e")
}

func FuzzNftables(f *testing.F) {
	checktest.Fuzz(f, network.Firewall, "/etc/nftables.conf", "define a = {1,2}\ntable t { chain c { type filter hook input; policy drop; tcp dport $a accept } }\ninclude \"*.conf\"")
}

func FuzzIptables(f *testing.F) {
	checktest.Fuzz(f, network.Firewall, "/etc/ufw/user.rules", "-A in -p tcp --dports 1:2,3 -j ACCEPT")
}
