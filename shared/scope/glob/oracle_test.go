package glob

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

// TestMain fixes the seed, so that a run is repeatable. -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5000"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A term is a piece of a glob, with some text that it matches.
type term struct {
	glob     string
	examples []string
}

var terms = []term{
	{"a", []string{"a"}},
	{"b", []string{"b"}},
	{".a", []string{".a"}},
	{"é", []string{"é"}},
	{`\*`, []string{"*"}},
	{`\{`, []string{"{"}},
	{"?", []string{"a", "é", "\xff"}},
	{"*", []string{"", "a", ".b", "abé"}},
	{"[a-c]", []string{"a", "c"}},
	{"[éb]", []string{"é", "b"}},
	{"[^a]", []string{"b", "é"}},
	{"{a,b}", []string{"a", "b"}},
	{"a{,.b}", []string{"a", "a.b"}},
	{"{a/b,c}", []string{"a/b", "c"}},
	{"{a*b,b/**/a}", []string{"ab", "acb", "b/a", "b/c/c/a"}},
}

// drawCase returns a glob and a path that matches it or nearly does.
func drawCase(t *rapid.T) (text, path string) {
	noise := rapid.SampledFrom([]string{"a", "b", "c", "é", "/a", "/b", "a/b"})
	for range rapid.IntRange(1, 4).Draw(t, "names") {
		if rapid.IntRange(0, 3).Draw(t, "kind") == 0 && !strings.HasSuffix(text, "**") {
			text += "/**"
			path += rapid.SampledFrom([]string{"", "/a", "/b/a"}).Draw(t, "names for **")
			continue
		}
		text, path = text+"/", path+"/"
		for _, term := range rapid.SliceOfN(rapid.SampledFrom(terms), 1, 3).Draw(t, "terms") {
			if term.glob == "*" && strings.HasSuffix(text, "*") {
				continue
			}
			text += term.glob
			if rapid.IntRange(0, 7).Draw(t, "stray") == 7 {
				path += noise.Draw(t, "noise")
			} else {
				path += rapid.SampledFrom(term.examples).Draw(t, "example")
			}
		}
	}
	names := strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
	if len(names) == 0 {
		names = []string{"a"}
	}
	return text, "/" + strings.Join(names, "/")
}

// oracle is doublestar, corrected in two ways: its negated classes would match a slash, and it
// lets a final /** match nothing only after a literal name.
func oracle(text, path string) bool {
	text = strings.ReplaceAll(text, "[^", "[^/")
	parent, open := strings.CutSuffix(text, "/**")
	return doublestar.MatchUnvalidated(text, path) || open && doublestar.MatchUnvalidated(parent, path)
}

func TestMatchAgreesWithDoublestar(t *testing.T) {
	verdicts := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		text, path := drawCase(t)
		want := oracle(text, path)
		verdicts[want]++
		if got := matches(t, text, path); got != want {
			t.Fatalf("%q on %q = %v, doublestar says %v", text, path, got, want)
		}
	})
	if 10*min(verdicts[true], verdicts[false]) < max(verdicts[true], verdicts[false]) {
		t.Errorf("the cases are lopsided: %v", verdicts)
	}
}
