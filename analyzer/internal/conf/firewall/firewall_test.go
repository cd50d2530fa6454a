package firewall

import "testing"

func TestNftablesAdmitsOnlyNewConnectionsToThePort(t *testing.T) {
	for rule, want := range map[string]bool{
		"tcp dport { http, ssh } accept":       true,
		"tcp dport $admin accept":              true,
		"udp dport 22 accept":                  false,
		"ct state established accept":          false,
		"ct state { new, established } accept": true,
	} {
		rules := ParseNftables("a", "define admin = 20-25\ntable t { chain c {\ntype filter hook input priority 0; policy drop\n"+rule+"\n} }")
		if refusal, refuses := rules.Refusal(); !refuses || refusal.Line != 3 {
			t.Errorf("%s: the refusal is %+v", rule, refusal)
		}
		if rules.Admits(22) != want {
			t.Errorf("%s: Admits = %v", rule, !want)
		}
	}
}

func TestIptablesAdmitsOnlyNewConnectionsToThePort(t *testing.T) {
	for rule, want := range map[string]bool{
		"-A INPUT -p tcp --dports 80,20:25": true,
		"-A INPUT -s 192.0.2.1":             true,
		"-A INPUT -p udp --dport 22":        false,
		"-A INPUT -i lo":                    false,
		"-A INPUT --ctstate ESTABLISHED":    false,
		"-A OUTPUT":                         false,
	} {
		if IptablesAdmit(rule+" -j ACCEPT", 22) != want {
			t.Errorf("%s: got %v", rule, !want)
		}
	}
}
