package check

import (
	"strings"
	"testing"

	"smartconfig/shared/printable"
)

// fuzz feeds a file to a check. It must not panic, point past its end, or say anything unprintable.
func fuzz(f *testing.F, check func(*pass), path string, seeds ...string) {
	f.Helper()
	for _, seed := range append(seeds, soundFiles()[path]) {
		f.Add(seed)
	}
	c := open(f, soundRoot(f), soundDisks(), true)
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range c.run([]builtIn{{"fuzzed", check}}, Overlay{
			path: file(text), localUnits + "/basic.target.wants/nftables.service": link("/gone"),
			"/etc/ufw/ufw.conf": file("ENABLED=yes\n"),
		}).Findings {
			pastEnd := finding.Path == path && finding.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+2
			if pastEnd || strings.HasPrefix(finding.Message, "internal error") || printable.Line(finding.Message) != finding.Message {
				t.Error(describe(finding))
			}
		}
	})
}

func FuzzFstab(f *testing.F) {
	fuzz(f, checkFstab, fstabPath, `LABEL="a\040b" /x/ ext4,xfs ro,context="a,b" 0 2 # c`)
}

func FuzzCrypttab(f *testing.F) {
	fuzz(f, checkCrypttab, crypttabPath, "v UUID=1 /key luks,nofail\nw /img")
}

func FuzzSudoers(f *testing.F) { fuzz(f, checkSudoers, sudoersPath, readFile(f, "testdata/sudoers")) }

func FuzzSSHD(f *testing.F) {
	fuzz(f, checkSSH, sshdConfigPath, readFile(f, "testdata/sshd_config"), "ListenAddress [::1]:22")
}

func FuzzPAM(f *testing.F) {
	fuzz(f, checkPAM, "/etc/pam.d/common-auth", "-auth substack sudo\n@include \\\n x")
}

func FuzzPasswd(f *testing.F) { fuzz(f, checkAccounts, passwdPath) }

func FuzzShadow(f *testing.F) { fuzz(f, checkAccounts, shadowPath) }

func FuzzGroup(f *testing.F) { fuzz(f, checkAccounts, groupPath) }

func FuzzNsswitch(f *testing.F) {
	fuzz(f, checkNsswitch, nsswitchPath, "hosts: files [!UNAVAIL=return] dns")
}

func FuzzGRUB(f *testing.F) {
	fuzz(f, checkBootLoaders, grubCfg, "if [ \"${a}\" = 'b' ]; then default='0>1'; elif x; then y; else submenu s { menuentry e { search --set=root u; linux (a)/b; }; }; fi\nfor a in b; do source $prefix/grub.cfg; done")
}

func FuzzLoaderEntry(f *testing.F) {
	fuzz(f, checkBootLoaders, "/boot/loader/entries/a.conf", "linux /a\noptions root=PARTUUID=1 init=/b")
}

func FuzzGRUBDefaults(f *testing.F) {
	fuzz(f, checkGRUBDefaults, "/etc/default/grub", "GRUB_CMDLINE_LINUX=\"a $b\" c\nGRUB_X=(1)")
}

func FuzzProfile(f *testing.F) {
	fuzz(f, checkProfiles, "/etc/profile", "export PATH=/a B\n[ a ] && return\nset -e\nexit")
}

func FuzzUnit(f *testing.F) {
	fuzz(f, checkUnits, localUnits+"/a.service", "[Service]\nExecStart=\"-/a b\" \\\n c\nUser=x")
}

func FuzzNetplan(f *testing.F) {
	fuzz(f, checkNetplan, "/etc/netplan/a.yaml", "network:\n  ethernets: &e\n    a: {addresses: [1.2.3.4/8], nameservers: {search: [b]}}\n  vlans: *e")
}

func FuzzNftables(f *testing.F) {
	fuzz(f, checkFirewall, "/etc/nftables.conf", "define a = {1,2}\ntable t { chain c { type filter hook input; policy drop; tcp dport $a accept } }\ninclude \"*.conf\"")
}

func FuzzIptables(f *testing.F) {
	fuzz(f, checkFirewall, "/etc/ufw/user.rules", "-A in -p tcp --dports 1:2,3 -j ACCEPT")
}
