package suite_test

import (
	"os"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/shared/systest"
)

// Each lockout is made on a real disk with ordinary commands, and judged both
// as the running machine and from outside.
func TestLockouts(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"nothing changed", ":", ""},
		{"absent UUID", "echo UUID=" + checktest.AbsentUUID + " /data ext4 defaults 0 2 >>etc/fstab", "blocker /etc/fstab:2 waits 90 s"},
		{"absent UUID with nofail", "echo UUID=" + checktest.AbsentUUID + " /data ext4 nofail 0 2 >>etc/fstab", ""},
		{"absent device with noauto", "echo /dev/sdx /data ext4 noauto 0 2 >>etc/fstab", ""},
		{"misspelt option", "echo UUID=" + checktest.DataUUID + " /data xfs defualts 0 2 >>etc/fstab", "blocker /etc/fstab:2 (defaults?)"}, //nolint:misspell // that is the fault
		{"fstab emptied", ": >etc/fstab; mkdir -p dev/disk/by-uuid; touch dev/disk/by-uuid/" + checktest.RootUUID, "warning /etc/fstab:0 no filesystem"},
		{"fstab cut in a UUID", "printf UUID=9f8e7d6c-aa >>etc/fstab", "warning /etc/fstab:2 cut off"},
		{"fstab cut in an option", "printf 'UUID=" + checktest.DataUUID + " /data xfs defa' >>etc/fstab", "blocker /etc/fstab:2 no option"},
		{"bad sudoers drop-in", `printf '# bob\nbob ALL=(ALL ALL\n' >etc/sudoers.d/bob`, "blocker /etc/sudoers.d/bob:2 syntax error"},
		{"sudoers empty", ": >etc/sudoers", "blocker /etc/sudoers:0 no rule"},
		{"sudoers open to all", "chmod 666 etc/sudoers", "blocker /etc/sudoers:0 refuses to run"},
		{"Port after Match", `printf 'Match Group g\nPort 2222\n' >>etc/ssh/sshd_config`, "blocker /etc/ssh/sshd_config:5 after a Match"},
		{"passwords and keys off", `printf 'PasswordAuthentication no\nPubkeyAuthentication no\n' >>etc/ssh/sshd_config`, "blocker /etc/ssh/sshd_config:5 both off"},
		{"AllowUsers names nobody", "echo AllowUsers alcie >>etc/ssh/sshd_config", "blocker /etc/ssh/sshd_config:4 no account"},
		{"host key open", "chmod 644 ." + checktest.HostKey, "blocker " + checktest.HostKey + ":0 will not start"},
		{"PAM module missing", "echo auth required pam_oath.so >>etc/pam.d/sshd", "blocker /etc/pam.d/sshd:4 not installed"},
		{"PAM module missing with a dash", "echo -auth optional pam_oath.so >>etc/pam.d/sshd", ""},
		{"PAM include missing", "rm etc/pam.d/common-auth", "blocker /etc/pam.d/sshd:1 common-auth\nblocker /etc/pam.d/sudo:1 common-auth"},
		{"kernel gone", "rm boot/vmlinuz-6.1", "blocker " + checktest.GRUBConfig + ":3 kernel"},
		{"initrd gone", "rm boot/initrd.img-6.1", "blocker " + checktest.GRUBConfig + ":4 initrd"},
		{"root UUID gone", "sed -i s/" + checktest.RootUUID + "/" + checktest.AbsentUUID + "/ ." + checktest.GRUBConfig, "blocker " + checktest.GRUBConfig + ":3 root filesystem"},
		{"loader entry's kernel gone", "rm -r boot/grub; mkdir -p boot/loader/entries; echo linux /gone >boot/loader/entries/a.conf", "blocker /boot/loader/entries/a.conf:1 kernel"},
		{"passwd emptied", ": >etc/passwd", "blocker /etc/passwd:0 root"},
		{"root's shell missing", "sed -i 1s/bash/zsh/ etc/passwd", "blocker /etc/passwd:1 /bin/zsh"},
		{"ExecStart missing", `mkdir -p etc/systemd/system; printf '[Service]\nExecStart=/opt/app\n' >etc/systemd/system/app.service`, "warning /etc/systemd/system/app.service:2 /opt/app"},
		{"default target masked", "mkdir -p etc/systemd/system; ln -s /dev/null etc/systemd/system/default.target", "blocker /etc/systemd/system/default.target:0 masked"},
		{"firewall without ssh", "mkdir etc/ufw; echo ENABLED=yes >etc/ufw/ufw.conf", "warning /etc/ufw/ufw.conf:1 port 22"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := checktest.SoundRoot(t)
			systest.Shell(t, dir, c.script)
			for _, live := range []bool{true, false} {
				checktest.Expect(t, checktest.Open(t, dir, checktest.SoundDisks(), live).Run(nil).Findings, c.want)
			}
		})
	}
}

func TestEveryFixClearsItsFinding(t *testing.T) {
	const keys = "mkdir -p root/.ssh; echo key >root/.ssh/authorized_keys; "
	for _, script := range []string{
		"chmod 666 etc/sudoers", "chmod 777 etc/sudoers.d", "chmod 644 ." + checktest.HostKey, "chmod 644 bin/bash", "chmod 644 etc/shadow",
		"chmod 600 etc/passwd", "chmod 750 etc", "chmod 666 etc/fstab", "chmod -R 777 etc", keys + "chmod 777 root/.ssh",
		"chown 1000 etc/sudoers", "chown -R 1000 etc", keys + "chown 1000 root/.ssh",
		"touch \"etc/it's odd\"; chmod 666 etc/it*",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(script, "chown") {
				systest.NeedRoot(t)
			}
			dir := checktest.SoundRoot(t)
			systest.Shell(t, dir, script)
			findings := checktest.Open(t, dir, checktest.SoundDisks(), false).Run(nil).Findings
			if len(findings) == 0 || len(findings) > 8 {
				t.Fatalf("want a few findings, got %d", len(findings))
			}
			for _, f := range findings {
				if f.Fix == "" {
					t.Fatalf("no fix for %s", checktest.Describe(f))
				}
				systest.Shell(t, os.TempDir(), f.Fix)
			}
			checktest.Expect(t, checktest.Open(t, dir, checktest.SoundDisks(), false).Run(nil).Findings, "")
		})
	}
}
