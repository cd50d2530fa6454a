package check

import "testing"

func TestSSH(t *testing.T) {
	const dropIn, keys = "/etc/ssh/sshd_config.d/x.conf", "/home/alice/.ssh/authorized_keys"
	adding := func(text string) Overlay { return Overlay{dropIn: file(text + "\n")} }
	building := func(strings string) Overlay {
		return Overlay{sshdProgram: fileWith(0o755, 0, "\x7fELF\x00"+strings+"\x00")}
	}
	typed := readFile(t, "testdata/sshd_config")
	keysOnly := adding("PasswordAuthentication no")
	play(t, []scenario{
		{"typed by hand", adding(typed), ""},
		{"with CRLF", adding(crlf(typed)), ""},
		{"misspelt keyword", adding("PermitRootLogn no"), "blocker " + dropIn + ":1 (permitrootlogin?)"},
		{"bad value", adding("UseDNS off"), "blocker " + dropIn + ":1 yes, no"},
		{"bad address", adding("ListenAddress 192.0.2.300"), "blocker " + dropIn + ":1 ListenAddress"},
		{"removed cipher", adding("Ciphers aes128-ctr,arcfour"), "blocker " + dropIn + ":1 arcfour"},
		{"keyword too new for this build", with(adding("PerSourcePenalties no"), building("port")), "blocker " + dropIn + ":1 this sshd"},
		{"keyword newer than sc", with(adding("QuantumHandshake yes"), building("quantumhandshake")), ""},
		{"subsystem twice", with(adding("Subsystem sftp a\nSubsystem sftp b"), building("too many subsystems defined.")), "blocker " + dropIn + ":2 twice"},
		{"a Match ends with its file", adding("Match User bob\nX11Forwarding no"), ""},
		{"include loop", adding("Include /etc/ssh/sshd_config"), "blocker " + dropIn + ":1 itself"},
		{"command without its user", adding("AuthorizedKeysCommand /bin/bash"), "blocker " + dropIn + ":1 AuthorizedKeysCommandUser"},
		{"method turned off", adding("AuthenticationMethods publickey,keyboard-interactive"), "blocker " + dropIn + ":1 turned off"},
		{"the first value wins", adding("PubkeyAuthentication yes\nPubkeyAuthentication no"), ""},
		{"a Match lets someone in", adding("PasswordAuthentication no\nPubkeyAuthentication no\nMatch Address 192.0.2.1\nPasswordAuthentication yes"), ""},
		{"commas in AllowUsers", adding("AllowUsers alice,root"), "blocker " + dropIn + ":1 no account"},
		{"only root, who is refused", adding("AllowUsers root\nPermitRootLogin no"), "blocker " + dropIn + ":1 no account"},
		{"empty group", adding("AllowGroups ssh"), "blocker " + dropIn + ":1 no account"},
		{"everyone denied", adding("DenyUsers *"), "blocker " + dropIn + ":1 no account"},
		{"a directory's user", with(adding("AllowUsers bob"), Overlay{nsswitchPath: file("passwd: files sss\n")}), "unchecked " + dropIn + ":1"},
		{"keys only, and none", keysOnly, "warning " + dropIn + ":1 no account has an authorized key"},
		{"keys only", with(keysOnly, Overlay{keys: fileWith(0o600, 1000, "key")}), ""},
		{"the only key is distrusted", with(keysOnly, Overlay{keys: fileWith(0o666, 1000, "key")}), "blocker " + keys + ":0 refuses the keys"},
		{"distrusted, but passwords work", Overlay{keys: fileWith(0o666, 1000, "key")}, "warning " + keys + ":0 refuses the keys"},
		{"no host key", Overlay{hostKey: {}}, "blocker /etc/ssh/sshd_config:0 no host key"},
		{"an image that makes its keys", Overlay{hostKey: {}, "/etc/cloud/cloud.cfg": file("")}, ""},
		{"deleted", Overlay{sshdConfigPath: {}}, "blocker /etc/ssh/sshd_config:0 missing"},
	})
}

func TestFirewall(t *testing.T) {
	ufw := func(rule string) Overlay {
		return Overlay{
			"/etc/ufw/ufw.conf": file("ENABLED=yes\n"), "/etc/ufw/user.rules": file("-A ufw-user-input " + rule + "\n"),
			"/etc/ufw/before.rules": file("-A ufw-before-input -i lo -j ACCEPT\n-A ufw-before-input -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT\n"),
		}
	}
	enabled := func(unit string) Overlay {
		return Overlay{localUnits + "/sysinit.target.wants/" + unit: link("/lib/systemd/system/" + unit)}
	}
	script := func(before, rules string) Overlay {
		return Overlay{"/etc/nftables.conf": file(before + "\ntable inet f {\n chain in {\n  type filter hook input priority 0; policy drop;\n" +
			"  iif \"lo\" accept\n  ct state { established, related } accept\n  " + rules + "\n }\n chain out { type filter hook output priority 0; accept; }\n}\n")}
	}
	nft := func(before, rules string) Overlay { return with(script(before, rules), enabled("nftables.service")) }
	const closed = "warning /etc/nftables.conf:4 port 22"
	play(t, []scenario{
		{"ufw allows", ufw("-p tcp --dport 22 -j ACCEPT"), ""},
		{"ufw limits", ufw("-p tcp -m multiport --dports 80,20:25 -j ufw-user-limit-accept"), ""},
		{"ufw trusts an address", ufw("-s 192.0.2.1 -j ACCEPT"), ""},
		{"ufw allows only UDP", ufw("-p udp --dport 22 -j ACCEPT"), "warning /etc/ufw/ufw.conf:1"},
		{"sshd moved", with(ufw("-p tcp --dport 22 -j ACCEPT"), Overlay{sshdConfigPath: file("Port 2222\n")}), "warning /etc/ufw/ufw.conf:1 port 2222"},
		{"nftables closed", nft("", "tcp dport 80 accept # not 22"), closed},
		{"nftables not enabled", script("", ""), ""},
		{"by name in a list", nft("", "tcp dport { http,\n ssh } accept"), ""},
		{"by variable", nft("define admin = { 20-25 }", "tcp dport $admin accept"), ""},
		{"by set", nft("table inet f { set open { type inet_service; elements = { 22 } } }", "tcp dport @open accept"), ""},
		{"by include", with(nft("", `include "/etc/nft.d/*"`), Overlay{"/etc/nft.d/a": file("tcp dport 22 accept\n")}), ""},
		{"iptables closed", with(enabled("netfilter-persistent.service"), Overlay{"/etc/iptables/rules.v4": file("*filter\n:INPUT DROP [0:0]\n")}), "warning /etc/iptables/rules.v4:2"},
	})
}
