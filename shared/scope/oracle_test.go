package scope

import (
	"errors"
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a run is repeatable. -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A model is the lines of a scope, read the slow and obvious way: each in turn, by doublestar.
// It shares nothing with the compiler or the generated tables.
type model []string

// first returns the earliest line with one of the keywords whose glob matches f, or "".
func (m model) first(f file, keywords ...string) string {
	for _, line := range m {
		words := strings.Fields(line)
		if len(words) == 0 || !slices.Contains(keywords, words[0]) {
			continue
		}
		text, dirOnly := strings.CutSuffix(words[len(words)-1], "/")
		if belowHome, ok := strings.CutPrefix(text, "~"); ok {
			text = annHome + belowHome
		}
		// doublestar does not always let a final /** match nothing.
		matched := doublestar.MatchUnvalidated(text, f.path) ||
			doublestar.MatchUnvalidated(strings.TrimSuffix(text, "/**"), f.path)
		if matched && (f.isDir || !dirOnly) {
			return line
		}
	}
	return ""
}

func textOf(m match) string {
	if m.rule == nil {
		return ""
	}
	return m.rule.Text
}

func TestScopeAgreesWithDoublestar(t *testing.T) {
	source, err := os.ReadFile("../../scopegen/default.scope")
	if err != nil {
		t.Fatal(err)
	}
	var (
		known = rapid.SampledFrom(slices.Concat(listing(t), files(fingerprintOnly+pinned+bootRoots)))
		tails = rapid.SampledFrom(strings.Fields(cross("/. /a /", packagingNames+backupNames) +
			"/ / / / / / ~ .d .lock - .9 .p12 /.git /.a.swp /grub.cfg /entries/a.conf /snap.a /rc /\xff /é"))
		overrides = rapid.SliceOfN(rapid.SampledFrom([]string{
			"include /etc/**/*.{bak,old}", "exclude /etc/s*/**", "exclude /etc/*/*/", "include ~/.ssh/*[a-s]",
			"exclude /**/[a-f]*.conf", "include /boot/**", "tier 3 /**/*.d/**", "tier 1 ~/.ssh/a*", "tier 4 /etc/?????",
			"digest /etc/**/*.rules", "digest /etc/p*", "pinned /etc/{a,b}*/*", "local /**/*_*",
		}), 0, 5)
	)
	rapid.Check(t, func(t *rapid.T) {
		override := overrides.Draw(t, "override")
		s, err := New(Inputs{Override: []byte(strings.Join(override, "\n")), Homes: []string{annHome}})
		if err != nil {
			t.Fatal(err)
		}
		m := model(slices.Concat(override, strings.Split(string(source), "\n")))
		f := file{path.Clean(known.Draw(t, "path").path + tails.Draw(t, "tail")), rapid.Bool().Draw(t, "isDir")}
		agree := func(what, got, want string) {
			if got != want {
				t.Fatalf("%s of %+v is by %q, want %q", what, f, got, want)
			}
		}

		if _, isRoot := s.rootAt(f.path); !isRoot {
			agree("admission", textOf(s.admission(f.path, f.isDir)), m.first(f, "include", "exclude"))
		}
		agree("tier", textOf(s.tier(f.path)), m.first(f, "tier"))
		agree("pinned", textOf(s.pinned(f.path)), m.first(f, "pinned"))
		digest := ""
		for step := f.path; digest == "" && step != "/"; step = path.Dir(step) {
			digest = m.first(file{path: step}, "digest")
		}
		agree("digest", textOf(s.digest(f.path)), digest)
		if got, want := s.Local(f.path), digest != "" || m.first(f, "local", "pinned") != ""; got != want {
			t.Fatalf("Local(%q) = %v", f.path, got)
		}
	})
}

func FuzzCoversIsWhatAWalkReaches(f *testing.F) {
	f.Add("root /etc/xml/a\nexclude /etc/*/", "etc/xml/a/b", false)
	f.Add("include ~/.ssh/**", "home/ann/.ssh/a/.b.sc-tmp-1", true)
	f.Fuzz(func(t *testing.T, override, name string, isDir bool) {
		s, err := New(Inputs{Override: []byte(override), Homes: []string{annHome}})
		if err != nil {
			return
		}
		subject := path.Join("/", name)
		root, _ := s.RootOf(subject)
		want := (root.Path == subject || s.Covers(path.Dir(subject), true)) && s.Admits(subject, isDir)
		if s.Covers(subject, isDir) != want || s.Explain(subject, isDir).Covered != want {
			t.Errorf("Covers or Explain of %q is not %v", subject, want)
		}
	})
}
