package check

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check/block"
	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
	"smartconfig/shared/systest"
)

const (
	rootUUID   = "0a1b2c3d-1111-4222-8333-444455556666"
	dataUUID   = "9f8e7d6c-aaaa-4bbb-8ccc-ddddeeeeffff"
	absentUUID = "deadbeef-0000-4000-8000-000000000000"

	rootMount  = "UUID=" + rootUUID + " / ext4 errors=remount-ro 0 1\n"
	rootLine   = "root:x:0:0:root:/root:/bin/bash\n"
	aliceLine  = "alice:x:1000:1000::/home/alice:/bin/bash\n"
	modulesDir = "/lib/x86_64-linux-gnu/security/"
	hostKey    = "/etc/ssh/ssh_host_ed25519_key"
	grubCfg    = "/boot/grub/grub.cfg"
)

func menuEntry(title, version, root string) string {
	return fmt.Sprintf("menuentry '%s' --id %[1]s {\n\tlinux /boot/vmlinuz-%s root=%s ro\n\tinitrd /boot/initrd.img-%[2]s\n}\n", title, version, root)
}

// soundFiles is a small server with nothing wrong.
func soundFiles() map[string]string {
	files := map[string]string{
		fstabPath:                         rootMount,
		passwdPath:                        rootLine + aliceLine + "sshd:x:100:65534::/run/sshd:/usr/sbin/nologin\n",
		shadowPath:                        "root:*:20000:0:99999:7:::\nalice:$y$j9T$salt$hash:20000:0:99999:7:::\nsshd:!:20000::::::\n",
		groupPath:                         "root:x:0:\nsudo:x:27:alice\nalice:x:1000:\n",
		nsswitchPath:                      "passwd: files systemd\ngroup: files systemd\nshadow: files\nhosts: files dns\n",
		sudoersPath:                       "root ALL=(ALL:ALL) ALL\n%sudo ALL=(ALL:ALL) ALL\n@includedir /etc/sudoers.d\n",
		"/etc/sudoers.d/README":           "# drop-ins\n",
		sshdConfigPath:                    "Include sshd_config.d/*.conf\nKbdInteractiveAuthentication no\nUsePAM yes\n",
		hostKey:                           "key\n",
		"/etc/pam.d/sshd":                 "@include common-auth\naccount required pam_unix.so\nsession required pam_unix.so\n",
		"/etc/pam.d/sudo":                 "@include common-auth\naccount required pam_unix.so\n",
		"/etc/pam.d/common-auth":          "auth [success=1 default=ignore] pam_unix.so\nauth requisite pam_deny.so\nauth required pam_permit.so\n",
		grubCfg:                           "set default=0\n" + menuEntry("new", "6.1", "UUID="+rootUUID),
		"/lib/systemd/system/ssh.service": "[Service]\nExecStart=/usr/sbin/sshd -D\n",
	}
	for _, target := range []string{"basic", "multi-user", "rescue"} {
		files["/lib/systemd/system/"+target+".target"] = "[Unit]\n"
	}
	for _, file := range []string{
		"/bin/bash", "/usr/bin/sudo", "/usr/bin/passwd", sshdProgram, "/boot/vmlinuz-6.1", "/boot/initrd.img-6.1",
		modulesDir + "pam_unix.so", modulesDir + "pam_deny.so", modulesDir + "pam_permit.so",
	} {
		files[file] = "program\n"
	}
	return files
}

func soundRoot(tb testing.TB) string {
	tb.Helper()
	dir := systest.Root(tb, soundFiles())
	systest.Shell(tb, dir, "chmod -R u=rwX,go=rX .; chmod 755 bin/* usr/*bin/*; chmod 600 etc/shadow ."+hostKey)
	return dir
}

func soundDisks() *block.Inventory {
	return &block.Inventory{Devices: []block.Device{
		{Names: []string{"/dev/sda1", block.ByUUID + rootUUID}, Type: "ext4"},
		{Names: []string{"/dev/sdb1", block.ByUUID + dataUUID, block.ByLabel + `my\x20data`, block.ByPartUUID + "0badcafe-01"}, Type: "xfs"},
	}}
}

// open returns a checker for a scratch root, which it takes for the running machine if live is set.
func open(tb testing.TB, dir string, disks *block.Inventory, live bool) *Checker {
	tb.Helper()
	root, err := sysroot.Open(dir)
	systest.Must(tb, err)
	tb.Cleanup(root.Close)
	c := NewWithDisks(root, func() *block.Inventory { return disks })
	c.live = live
	return c
}

func file(content string) File { return fileWith(0o644, 0, content) }

func fileWith(mode entry.Mode, uid uint32, content string) File {
	return File{State: entry.State{Kind: entry.File, Metadata: entry.Metadata{Mode: mode, UID: uid}}, Content: []byte(content)}
}

func link(target string) File { return File{State: entry.State{Kind: entry.Link, Target: target}} }

func with(base, more Overlay) Overlay {
	both := maps.Clone(base)
	maps.Copy(both, more)
	return both
}

func describe(f Finding) string {
	return fmt.Sprintf("%v %s:%d %s", f.Severity, f.Path, f.Line, f.Message)
}

// expect compares findings with one line each: "SEVERITY PATH:LINE", then a part of the message.
func expect(tb testing.TB, findings Findings, want string) {
	tb.Helper()
	wanted := strings.FieldsFunc(want, func(c rune) bool { return c == '\n' })
	same := len(findings) == len(wanted)
	var got strings.Builder
	for i, f := range findings {
		got.WriteString("\n\t" + describe(f))
		if same {
			parts := strings.SplitN(wanted[i]+" ", " ", 3)
			same = strings.HasPrefix(describe(f), parts[0]+" "+parts[1]+" ") && strings.Contains(f.Message, strings.TrimSpace(parts[2]))
		}
	}
	if !same {
		tb.Errorf("want %q, got:%s", want, got.String())
	}
}

// scenario is a change to the sound server, and all that is to be found after it.
type scenario struct {
	name   string
	change Overlay
	want   string
}

func play(t *testing.T, scenarios []scenario) {
	t.Helper()
	c := open(t, soundRoot(t), soundDisks(), true)
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { expect(t, c.Run(s.change).Findings, s.want) })
	}
}

// serverRoot returns the Debian server that scripts/server-root.sh has built.
func serverRoot(tb testing.TB) string {
	tb.Helper()
	dir, err := exec.Command("../../../scripts/server-root.sh", "--built").Output()
	if err != nil {
		systest.Lacking(tb, "the root that scripts/server-root.sh builds")
	}
	return strings.TrimSpace(string(dir))
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	systest.Must(tb, err)
	return string(content)
}
