package scope

import (
	"errors"
	"reflect"
	"slices"
	"testing"
)

func TestOverrideComesAheadOfTheDefault(t *testing.T) {
	s := withOverride(t, `
include /etc/app/keep.log
exclude /etc/app/*.log
include /etc/mtab
include /etc/lvm/cache/mine.pem
include ~/.ssh/config
exclude /etc/app/*/
tier 4 /etc/fstab
tier 1 /etc/app/
tier 2 /etc/app/a
local /etc/app/id
pinned /etc/app/state`)
	expect(t, "Covers", s.Covers,
		"app/keep.log mtab /home/ann/.ssh/config app/cache",
		"app/a.log app/a.bak lvm/cache/mine.pem /home/ann/.ssh/known_hosts app/cache/ app/cache/a")
	expect(t, "Local", anyKind(s.Local), "app/id app/state fstab", "app/a")
	expect(t, "Pinned", anyKind(s.Pinned), "app/state zfs/zpool.cache", "app/id")
	for path, want := range map[string]Tier{"/etc/fstab": 4, "/etc/app": 1, "/etc/app/a": 1, "/etc/passwd": 2} {
		if got := s.Tier(path); got != want {
			t.Errorf("Tier(%q) = %d, want %d", path, got, want)
		}
	}
}

func TestNoOverrideLiftsTheBuiltInRules(t *testing.T) {
	s := mustNew(t, Inputs{
		Override: []byte("root /var/lib\nroot /var/lib/sc/objects\nroot /etc/.a.sc-tmp-1\ninclude /**\ninclude ~/.ssh/**"),
		Homes:    []string{annHome},
		StoreDir: "/var/lib/sc/",
	})
	expect(t, "Covers", s.Covers,
		"a.bak /var/lib/scale /var/lib/sc2/a",
		`.fstab.sc-tmp-1 .a.sc-tmp-1/ .a.sc-tmp-1/b /home/ann/.ssh/.rc.sc-tmp-x
		/var/lib/sc/ /var/lib/sc/a /var/lib/sc/objects/ /var/lib/sc/objects/a`)
	expect(t, "Digest", anyKind(s.Digest), fingerprintOnly, "")
}

func TestRootIsNeverExcluded(t *testing.T) {
	s := withOverride(t, "root /opt/app.bak\nexclude /etc/**\nexclude ~/.ssh")
	expect(t, "Covers", s.Covers, "/etc/ /opt/app.bak/ /opt/app.bak/a /home/ann/.ssh/rc", "fstab /opt/app.bak/a.bak")
	expect(t, "Admits", s.Admits, "/etc/ /opt/app.bak/ /home/ann/.ssh/", "fstab")
}

func TestInnermostRootOwnsAPath(t *testing.T) {
	s := mustNew(t, Inputs{
		Override: []byte("root /etc/lvm/cache/mine\nroot /boot\nroot /etc-b\nroot /etc\nroot /root/.ssh"),
		Homes:    []string{"/etc/ann", "/root", "/root/", "/", "relative", ""},
	})
	for path, want := range map[string]Root{
		"/etc/lvm/cache/a":      {Path: "/etc"},
		"/etc/lvm/cache/mine/a": {Path: "/etc/lvm/cache/mine"},
		"/etc-b/a":              {Path: "/etc-b"},
		"/boot/grub":            {Path: "/boot/grub"},
		"/boot/grubby":          {Path: "/boot"},
		"/etc/ann/.ssh/rc":      {Path: "/etc/ann/.ssh", User: true},
		"/root/.ssh/rc":         {Path: "/root/.ssh", User: true},
		"/.ssh":                 {Path: "/.ssh", User: true},
		"/root":                 {},
		"/":                     {},
	} {
		if got, ok := s.RootOf(path); got != want || ok != (want != Root{}) {
			t.Errorf("RootOf(%q) = %v, %v; want %v", path, got, ok, want)
		}
	}
	expect(t, "Covers", s.Covers,
		"lvm/cache/mine/a ann/.ssh/rc /.ssh/rc /boot/config-6.1",
		"lvm/cache/a ann/.ssh/id_rsa /.ssh/id_rsa /boot/grub/grubenv")
	if got, want := len(s.Roots()), len(defaults.Roots)+6; got != want {
		t.Errorf("%d roots, want %d: %v", got, want, s.Roots())
	}
}

func TestHomesKeyFilesAndTheStoreAreLiteral(t *testing.T) {
	s := mustNew(t, Inputs{
		Homes:    []string{"/home/*", "/home/[{\\\xff"},
		KeyFiles: []string{"/root/k?y", "/etc/luks/[a"},
		StoreDir: "/etc/s*",
	})
	expect(t, "Covers", s.Covers,
		"/home/*/.ssh/rc /home/[{\\\xff/.ssh/rc ssh/a",
		"/home/ann/.ssh/rc /home/*/.ssh/id_rsa /home/[{\\\xff/.ssh/id_rsa s*/a")
	expect(t, "Digest", anyKind(s.Digest), "/root/k?y luks/[a", "/root/key")
	expect(t, "Local", anyKind(s.Local), "luks/[a", "luks/b")
}

func TestDigestOfADirectoryCoversItsFiles(t *testing.T) {
	s := withOverride(t, "digest /etc/a\ndigest /etc/b/\ndigest ~/.ssh/environment")
	expect(t, "Digest", anyKind(s.Digest), "a a/x/y b/x /home/ann/.ssh/environment", "ab/x /home/ann/.ssh/rc")
}

func TestBrokenOverrideIsALineError(t *testing.T) {
	_, err := New(Inputs{Override: []byte("\ninclude /opt/a\n")})
	const want = `line 2: include "/opt/a" is outside every root; add a "root DIR" line for its directory`
	if _, ok := errors.AsType[*LineError](err); !ok || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestScopeSharesNoMemoryWithItsCaller(t *testing.T) {
	in := Inputs{Override: []byte("exclude /etc/a"), KeyFiles: []string{"/etc/k"}}
	s := mustNew(t, in)
	clear(in.Override)
	clear(in.KeyFiles)
	clear(s.Roots())
	if s.Covers("/etc/a", false) || !s.Digest("/etc/k") || s.Roots()[0].Path == "" {
		t.Error("changing the caller's slices changed the scope")
	}
}

func TestExplain(t *testing.T) {
	s := mustNew(t, Inputs{
		Override: []byte("exclude /etc/a/**\n  Tier 3 /etc/k \ninclude /etc/p\npinned /etc/p\nexclude /etc"),
		KeyFiles: []string{"/etc/k"},
		StoreDir: "/etc/store",
	})
	fromDefault := func(text string) *Rule {
		for _, rule := range defaults.Rules {
			if rule.Text == text {
				return &Rule{text, Default, rule.Line}
			}
		}
		t.Fatalf("the default has no rule %q", text)
		return nil
	}
	var (
		etc      = Root{Path: "/etc"}
		excludeA = &Rule{"exclude /etc/a/**", Override, 1}
		pinnedP  = &Rule{"pinned /etc/p", Override, 4}
		keyFile  = &Rule{keyFileRule.Text, BuiltIn, 0}
		keyStore = fromDefault("digest /**/*.{keytab,p12,pfx,jks}")
	)
	for path, want := range map[string]Explanation{
		"/etc/motd":    {Covered: true, Root: etc, Tier: 4},
		"/etc":         {Covered: true, Root: etc, Tier: 4, Admission: &Rule{rootRule.Text, BuiltIn, 0}},
		"/etc/a":       {Root: etc, Tier: 4, Admission: excludeA},
		"/etc/a/b/c":   {Root: etc, Tier: 4, Admission: excludeA, ExcludedAncestor: "/etc/a"},
		"/etc/motd~":   {Root: etc, Tier: 4, Admission: fromDefault("exclude /**/*~")},
		"/etc/store/a": {Root: etc, Tier: 4, Admission: &Rule{storeRule.Text, BuiltIn, 0}, ExcludedAncestor: "/etc/store"},
		"/etc/k":       {Covered: true, Root: etc, Tier: 3, TierRule: &Rule{"Tier 3 /etc/k", Override, 2}, Digest: keyFile, Local: keyFile},
		"/etc/p":       {Covered: true, Root: etc, Tier: 4, Admission: &Rule{"include /etc/p", Override, 3}, Pinned: pinnedP, Local: pinnedP},
		"/srv/a.p12":   {Tier: 4, Digest: keyStore, Local: keyStore},
	} {
		if got := s.Explain(path, path == "/etc"); !reflect.DeepEqual(got, want) {
			t.Errorf("Explain(%q) = %+v, want %+v", path, got, want)
		}
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	s := mustNew(t, Inputs{
		Override: []byte("exclude /etc/**/*.{log,[0-9]}\ndigest ~/.ssh/rc\ntier 1 /etc/a*"),
		Homes:    []string{annHome},
		KeyFiles: []string{"/etc/k"},
		StoreDir: "/var/lib/smartconfig",
	})
	paths := slices.Concat(listing(t), files("caf\xe9 /outside/a"))
	allocations := testing.AllocsPerRun(1, func() {
		for _, f := range paths {
			s.RootOf(f.path)
			s.Admits(f.path, f.isDir)
			s.Covers(f.path, f.isDir)
			s.Digest(f.path)
			s.Tier(f.path)
			s.Pinned(f.path)
			s.Local(f.path)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
