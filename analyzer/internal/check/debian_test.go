package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFreshDebianServerIsSound(t *testing.T) {
	expect(t, open(t, serverRoot(t), nil, false).Run(nil).Findings.AtLeast(Warning), "")
}

// Each example is put where it would be used. It may name disks or users that are not there, but blocks nothing.
func TestDebiansExamplesHaveNoBlocker(t *testing.T) {
	dir := serverRoot(t)
	c := open(t, dir, nil, false)
	for pattern, place := range map[string]string{
		"doc/sudo/examples/sudoers":      sudoersPath,
		"doc/mount/examples/*fstab":      fstabPath,
		"doc/adduser/examples/*/*bashrc": "/etc/bash.bashrc",
		"doc/nftables/examples/*.nft":    "/etc/nftables.conf",
		"openssh/sshd_config":            sshdConfigPath,
		"libc-bin/nsswitch.conf":         nsswitchPath,
		"base-passwd/group.master":       groupPath,
		"base-files/*profile":            "/etc/profile",
		"base-files/dot.bashrc":          "/root/.bashrc",
		"grub/default/grub":              "/etc/default/grub",
	} {
		examples, _ := filepath.Glob(filepath.Join(dir, "usr/share", pattern))
		if len(examples) == 0 {
			t.Errorf("no example matches %s", pattern)
		}
		for _, example := range examples {
			t.Run(strings.TrimPrefix(example, dir+"/usr/share/"), func(t *testing.T) {
				expect(t, c.Run(Overlay{
					place: file(readFile(t, example)),
					localUnits + "/sysinit.target.wants/nftables.service": link("/lib/systemd/system/nftables.service"),
				}).Findings.AtLeast(Blocker), "")
			})
		}
	}
}

// As the administrator's own copies, the units that Debian ships get the strictest reading.
func TestDebiansUnitsAreSound(t *testing.T) {
	dir := serverRoot(t)
	units, _ := filepath.Glob(dir + "/lib/systemd/system/*.*")
	copies := Overlay{}
	for _, unit := range units {
		if info, err := os.Lstat(unit); err == nil && info.Mode().IsRegular() {
			copies[localUnits+"/"+filepath.Base(unit)] = file(readFile(t, unit))
		}
	}
	if len(copies) < 100 {
		t.Fatalf("only %d units", len(copies))
	}
	// Some are for programs of packages that are not installed.
	findings := open(t, dir, nil, false).Run(copies).Findings.AtLeast(Warning)
	expect(t, findings.keep(func(f Finding) bool { return f.Severity == Blocker || !strings.Contains(f.Message, "the program /") }), "")
}
