package entry_test

import (
	"testing"

	"smartconfig/shared/entry"
)

func TestDescribeNamesWhatDiffers(t *testing.T) {
	file := entry.State{Kind: entry.File, Hash: entry.Hash{1}, Metadata: entry.Metadata{Mode: 0o644}}
	for want, change := range map[entry.What]func(*entry.State){
		"unchanged":                       func(*entry.State) {},
		"deleted":                         func(s *entry.State) { *s = entry.State{} },
		"changed":                         func(s *entry.State) { s.Hash, s.Mode = entry.Hash{2}, 0o600 },
		"mode 0644->4755, owner 0:0->0:5": func(s *entry.State) { s.Mode, s.GID = 0o4755, 5 },
		"flags none->immutable":           func(s *entry.State) { s.Flags = entry.Immutable },
		"now fingerprint-only":            func(s *entry.State) { s.Kind = entry.Fingerprint },
		"label, acl, attributes": func(s *entry.State) {
			s.Xattrs = []entry.Xattr{{Name: entry.SELinuxLabel}, {Name: entry.AccessACL}, {Name: entry.DefaultACL}, {Name: "user.x"}}
		},
	} {
		after := file
		change(&after)
		if got := entry.Describe(file, after); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := entry.Describe(entry.State{}, file); got != entry.Created {
		t.Errorf("got %q for a new file", got)
	}
}

func TestWithinStopsAtWholeNames(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/etc", "/etc"}: true, {"/etc/a", "/etc"}: true, {"/etc", "/"}: true,
		{"/etcetera", "/etc"}: false, {"/etc", "/etc/a"}: false,
	} {
		if entry.Within(pair[0], pair[1]) != want {
			t.Errorf("Within%q is not %v", pair, want)
		}
	}
}

func TestJoinUndoesSplit(t *testing.T) {
	for _, path := range []string{"/etc", "/etc/a", "/etc/a b/\xff"} {
		if dir, name := entry.Split(path); entry.Join(dir, name) != path || !entry.Within(path, dir) {
			t.Errorf("%q splits into %q and %q", path, dir, name)
		}
	}
}
