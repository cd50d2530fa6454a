package login_test

import (
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/accounts"
)

func TestWaysIn(t *testing.T) {
	const dropIn, keys, service = "/etc/ssh/sshd_config.d/x.conf", "/home/alice/.ssh/authorized_keys", "/lib/systemd/system/ssh.service"
	const blocker, warning = "blocker " + dropIn + ":1 ", "warning " + dropIn + ":1 "
	put := func(path, text string) check.Overlay { return check.Overlay{path: checktest.File(text + "\n")} }
	ssh := func(text string) check.Overlay { return put(dropIn, text) }
	key := check.Overlay{keys: checktest.FileWith(0o600, 1000, "key")}
	installable := checktest.With(put(service, "[Service]\nExecStart=/usr/sbin/sshd\n[Install]\nWantedBy=multi-user.target"), check.Overlay{checktest.HostKey: {}})
	moved := checktest.With(put("/etc/default/ssh", `SSHD_OPTS="-f /etc/ssh/other"`), check.Overlay{checktest.SSHDConfig: {}})
	wrapped := func(allow, deny string) check.Overlay {
		return check.Overlay{checktest.SSHDProgram: checktest.FileWith(0o755, 0, "\x7fELF\x00libwrap.so.0\x00"), "/etc/hosts.allow": checktest.File(allow + "\n"), "/etc/hosts.deny": checktest.File(deny + "\n")}
	}
	const table = "/etc/security/access.conf"
	access := func(control, rules string) check.Overlay {
		return check.Overlay{
			"/etc/pam.d/sshd": checktest.File("@include common-auth\naccount " + control + " pam_access.so\naccount required pam_unix.so\n"),
			table:             checktest.File(rules + "\n"), checktest.ModulesDir + "pam_access.so": checktest.File("program"),
		}
	}
	demoted := put(accounts.GroupPath, "root:x:0:\nsudo:x:27:")
	greeter := put("/etc/pam.d/lightdm", "auth required pam_x.so")
	checktest.Play(t, []checktest.Scenario{
		{"a removed display manager", greeter, "warning /etc/pam.d/lightdm:1"},
		{"an installed one", checktest.With(greeter, put("/usr/sbin/lightdm", "program")), "blocker /etc/pam.d/lightdm:1"},
		{"no host key, disabled", installable, "warning /etc/ssh/sshd_config:0 no host key"},
		{"no host key, enabled", checktest.With(installable, check.Overlay{distro.LocalUnits + "/multi-user.target.wants/ssh.service": checktest.Link(service)}), "blocker /etc/ssh/sshd_config:0"},
		{"no host key, masked", check.Overlay{checktest.HostKey: {}, distro.LocalUnits + "/ssh.service": checktest.Link("/dev/null")}, "warning /etc/ssh/sshd_config:0\nwarning " + distro.LocalUnits + "/ssh.service:0"},
		{"another file", checktest.With(moved, put("/etc/ssh/other", "Port 22")), ""},
		{"another file that is missing", moved, "blocker /etc/default/ssh:1 /etc/ssh/other"},
		{"settings on the command line", put("/etc/default/ssh", "SSHD_OPTS=-oPort=2"), "unchecked /etc/ssh/sshd_config:0"},
		{"only a locked root", ssh("AllowUsers root"), blocker + "usable password"},
		{"only a locked root, with certificates", ssh("AllowUsers root\nTrustedUserCAKeys /etc/ca"), warning + "elsewhere"},
		{"only a locked root, with cloud-init", checktest.With(ssh("AllowUsers root"), put("/etc/cloud/cloud.cfg", "")), warning},
		{"key file misspelt", checktest.With(ssh("AuthorizedKeysFile .ssh/authorised_keys\nPasswordAuthentication no"), key), blocker + "passwords are off"},
		{"key file emptied", checktest.With(ssh("PasswordAuthentication no"), check.Overlay{keys: checktest.FileWith(0o600, 1000, "")}), blocker + "passwords are off"},
		{"SFTP for all", ssh("ForceCommand internal-sftp -l INFO"), blocker + "ForceCommand"},
		{"SFTP for all but one", ssh("ForceCommand internal-sftp\nMatch User alice\nForceCommand none"), ""},
		{"a wrapper for all", ssh("ForceCommand /usr/bin/record"), ""},
		{"a chroot for all", ssh("ChrootDirectory %h"), blocker + "ChrootDirectory"},
		{"a chroot with a shell", checktest.With(ssh("ChrootDirectory /jail"), put("/jail/bin/bash", "program")), warning + "confined"},
		{"loopback", ssh("ListenAddress 127.0.0.1\nListenAddress [::1]:22"), warning + "tunnel"},
		{"loopback and more", ssh("ListenAddress 127.0.0.1\nListenAddress 192.0.2.1"), ""},
		{"no tries", ssh("MaxAuthTries 0"), blocker + "MaxAuthTries"},
		{"hosts denied", wrapped("# none\nftpd: ALL", "ALL: ALL"), "blocker /etc/hosts.deny:1"},
		{"hosts allowed", wrapped("ftpd, \\\n SSHD: [2001:db8::]/32", "ALL: ALL"), ""},
		{"no last newline", checktest.With(wrapped("", ""), check.Overlay{"/etc/hosts.deny": checktest.File("ftpd: 192.0.2.1")}), "blocker /etc/hosts.deny:1 newline"},
		{"sshd excepted", wrapped("", "ALL EXCEPT sshd: ALL"), ""},
		{"only a tunnel allowed", wrapped("ALL: 127.0.0.1", "sshd: ALL"), "warning /etc/hosts.deny:1"},
		{"sshd without libwrap", checktest.With(wrapped("", "ALL: ALL"), check.Overlay{checktest.SSHDProgram: checktest.FileWith(0o755, 0, "\x7fELF\x00")}), ""},
		{"access denied", access("required", "-:ALL:ALL"), "blocker " + table + ":1"},
		{"access for a group", access("required", "+:(sudo):192.0.2.\n-:ALL:ALL"), ""},
		{"access with an exception", access("required", "-:ALL EXCEPT alice:ALL"), ""},
		{"access at the console", access("required", "-:ALL:ALL EXCEPT LOCAL"), "warning " + table + ":1"},
		{"access is optional", access("optional", "-:ALL:ALL"), ""},
		{"no administrator in an image", checktest.With(demoted, put("/etc/machine-id", "uninitialized")), "warning /etc/sudoers:0"},
		{"no administrator, but root's key", checktest.With(checktest.With(demoted, ssh("AuthorizedKeysFile /etc/keys/%u")), put("/etc/keys/root", "key")), "warning /etc/sudoers:0"},
	})
}
