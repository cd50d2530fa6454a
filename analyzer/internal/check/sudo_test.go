package check

import (
	"strings"
	"testing"
)

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestSudoers(t *testing.T) {
	const dropIn = "/etc/sudoers.d/x"
	adding := func(text string) Overlay { return Overlay{dropIn: file(text)} }
	typed := readFile(t, "testdata/sudoers")
	play(t, []scenario{
		{"typed by hand", adding(typed), ""},
		{"with CRLF", adding(crlf("Defaults env_reset\nbob ALL=(ALL) \\\n ALL\n")), ""},
		{"CRLF after a command", adding("bob ALL=/bin/ls\r\n"), "blocker " + dropIn + ":1 carriage return"},
		{"no last newline", adding("bob ALL=ALL"), ""},
		{"tag without a colon", adding("bob ALL=(ALL) NOPASSWD ALL\n"), "blocker " + dropIn + ":1 syntax"},
		{"command without a path", adding("bob ALL = /bin/ls, \\\n  reboot\n"), "blocker " + dropIn + ":2 full path"},
		{"alias defined twice", adding("User_Alias A = a\nUser_Alias A = b\n"), "blocker " + dropIn + ":2 twice"},
		{"alias not defined", adding("bob ALL = TOOLS\n"), "warning " + dropIn + ":1 not defined"},
		{"unknown setting", adding("Defaults requirety\n"), "warning " + dropIn + ":1 (requiretty?)"},
		{"bad value", adding("Defaults passwd_tries=x\n"), "warning " + dropIn + ":1 passwd_tries"},
		{"missing include", adding("#include other\n"), "blocker " + dropIn + ":1 /etc/sudoers.d/other"},
		{"include loop", adding("@include \"/etc/sudoers\"\n"), "blocker " + dropIn + ":1 itself"},
		{"names that sudo skips", Overlay{dropIn + ".conf": file("oops"), dropIn + "~": file("oops"), dropIn + ".dpkg-old": file("oops")}, "warning " + dropIn + ".conf:0 dot"},
		{"not root's", Overlay{sudoersPath: fileWith(0o440, 4321, "%sudo ALL=ALL\n")}, "blocker /etc/sudoers:0 not owned"},
		{"deleted", Overlay{sudoersPath: {}}, "blocker /etc/sudoers:0 missing"},
		{"deleted with sudo", Overlay{sudoersPath: {}, "/usr/bin/sudo": {}}, ""},
		{"group's rule removed", Overlay{sudoersPath: file("root ALL=ALL\n")}, "blocker /etc/sudoers:0 nobody can become root"},
		{"granted through an alias", Overlay{sudoersPath: file("User_Alias A = B\nUser_Alias B = %sudo\nA ALL=ALL\n")}, ""},
		{"last administrator removed", Overlay{groupPath: file("root:x:0:\nsudo:x:27:\n")}, "blocker /etc/sudoers:0 nobody can become root"},
		{"rules in a directory service", Overlay{sudoersPath: file(""), nsswitchPath: file("sudoers: files sss\n")}, ""},
	})
}
