package scope

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// listing returns the files of a typical machine, each after the directory that its line names.
func listing(tb testing.TB) []file {
	tb.Helper()
	text, err := os.ReadFile("testdata/listing.txt")
	if err != nil {
		tb.Fatal(err)
	}
	var all []file
	for line := range strings.Lines(string(text)) {
		if dir, names, ok := strings.Cut(line, ": "); ok && !strings.HasPrefix(line, "#") {
			all = append(all, files(dir+"/"+cross(dir+"/", names))...)
		}
	}
	return all
}

func TestTypicalMachineKeepsAllThatBootAndAccessNeed(t *testing.T) {
	exceptions := files(`grub.d/10_linux.dpkg-old kernel/postinst.d/zz-update-grub.dpkg-dist
		systemd/system/snap-core22-1380.mount systemd/system/snap.lxd.daemon.service
		systemd/system/multi-user.target.wants/snap-core22-1380.mount
		systemd/system/snapd.mounts.target.wants/ systemd/system/snapd.mounts.target.wants/snap-core22-1380.mount
		udev/rules.d/70-snap.firefox.rules
		/boot/grub/grubenv /boot/grub/unicode.pf2 /boot/grub/x86_64-efi/ext2.mod /boot/efi/EFI/debian/shimx64.efi
		/home/ann/.ssh/id_ed25519 /home/ann/.ssh/known_hosts`)
	s := withOverride(t, "")
	critical := 0
	for _, f := range listing(t) {
		if s.Tier(f.path) > 2 {
			continue
		}
		critical++
		if got := s.Covers(f.path, f.isDir); got == slices.Contains(exceptions, f) {
			t.Errorf("Covers(%q) = %v", f.path, got)
		}
	}
	if critical < 250 {
		t.Errorf("only %d paths of the listing are in tiers 1 and 2", critical)
	}
}

func TestTypicalMachineLosesOnlyNoiseElsewhere(t *testing.T) {
	noise := files(`.pwd.lock .updated group- gshadow- passwd- shadow- subgid- subuid- ld.so.cache
		ca-certificates.conf.dpkg-old apt/sources.list.save console-setup/cached_setup_font.sh
		cups/subscriptions.conf.O dconf/db/ibus ssl/certs/4042bcee.0 ssl/certs/ca-certificates.crt`)
	s := withOverride(t, "")
	for _, f := range listing(t) {
		isNoise := slices.Contains(noise, f)
		if s.Tier(f.path) > 2 && s.Covers(f.path, f.isDir) == isNoise {
			t.Errorf("Covers(%q) = %v", f.path, isNoise)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	s := mustNew(b, Inputs{Homes: []string{"/root", annHome}, StoreDir: "/var/lib/smartconfig"})
	paths := listing(b)
	for _, c := range []struct {
		name string
		ask  func(string, bool) bool
	}{
		{"Admits", s.Admits},
		{"Covers", s.Covers},
		{"Digest", anyKind(s.Digest)},
		{"Tier", func(path string, _ bool) bool { return s.Tier(path) == 1 }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f := paths[i%len(paths)]
				c.ask(f.path, f.isDir)
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		mustNew(b, Inputs{Homes: []string{"/root", annHome}, StoreDir: "/var/lib/smartconfig"})
	}
}
