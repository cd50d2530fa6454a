package main

import (
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// The disks of the server, and one that it lacks.
const (
	rootUUID   = "0a1b2c3d-1111-4222-8333-444455556666"
	dataUUID   = "9f8e7d6c-aaaa-4bbb-8ccc-ddddeeeeffff"
	absentUUID = "deadbeef-0000-4000-8000-000000000000"
)

// server makes a small machine with nothing wrong.
const server = `
mkdir -p bin usr/bin usr/sbin lib/security lib/systemd/system boot/grub dev/disk/by-uuid
mkdir -p etc/sudoers.d etc/ssh etc/pam.d etc/systemd/system
for program in bin/bash usr/bin/sudo usr/bin/passwd usr/sbin/sshd; do echo program >$program; chmod 755 $program; done
for file in boot/vmlinuz-6.1 boot/initrd.img-6.1 lib/security/pam_unix.so; do echo code >$file; done
for target in basic multi-user rescue; do echo '[Unit]' >lib/systemd/system/$target.target; done
touch dev/disk/by-uuid/` + rootUUID + ` dev/disk/by-uuid/` + dataUUID + `
printf "menuentry Linux {\n linux /boot/vmlinuz-6.1 root=UUID=` + rootUUID + ` ro\n initrd /boot/initrd.img-6.1\n}\n" >boot/grub/grub.cfg
cd etc
echo 0123456789abcdef0123456789abcdef >machine-id
echo 127.0.0.1 localhost >hosts
echo UUID=` + rootUUID + ` / ext4 defaults 0 1 >fstab
printf 'root:x:0:0::/root:/bin/bash\nalice:x:1000:1000::/home/alice:/bin/bash\nsshd:x:100:100::/:/usr/sbin/nologin\n' >passwd
printf 'root:*:1:0:99999:7:::\nalice:$y$j9T$salt$hash:20000:0:99999:7:::\nsshd:!:1::::::\n' >shadow
printf 'root:x:0:\nsudo:x:27:alice\nsshd:x:100:\nalice:x:1000:\n' >group
printf 'root ALL=(ALL) ALL\n%%sudo ALL=(ALL) ALL\n@includedir /etc/sudoers.d\n' >sudoers
printf 'KbdInteractiveAuthentication no\nUsePAM yes\n' >ssh/sshd_config
echo host key >ssh/ssh_host_ed25519_key
echo auth required pam_unix.so >pam.d/common-auth
for service in sshd sudo login; do printf '@include common-auth\naccount required pam_unix.so\nsession required pam_unix.so\n' >pam.d/$service; done
chmod 600 shadow ssh/*key
`

// makeServer is the transcripts' "server", which also has $DATA and $ABSENT for fstab.
func makeServer(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("DATA", "UUID="+dataUUID)
	ts.Setenv("ABSENT", "UUID="+absentUUID)
	ts.Check(ts.Exec("sh", "-ec", "umask 022; cd m;"+server))
}

// runPrintedFix is the transcripts' "mend". It runs the first fix in the last
// output as a person would, and expects the checks to pass afterwards.
func runPrintedFix(ts *testscript.TestScript, _ bool, _ []string) {
	match := regexp.MustCompile(`(?m)^  fix +(.*)$`).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no fix was printed")
	}
	command := match[1]
	if strings.HasPrefix(command, "sc ") {
		command += " --yes"
	}
	ts.Check(ts.Exec("sh", "-c", command))
	expectExit(ts, 0, []string{"check", "--fail-on", "warning"})
}
