package glob

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func compileAll(text string) ([]Glob, error) {
	alternatives, err := Expand(text)
	if err != nil {
		return nil, err
	}
	globs := make([]Glob, len(alternatives))
	for i, alternative := range alternatives {
		if globs[i], err = Compile(alternative); err != nil {
			return nil, err
		}
	}
	return globs, nil
}

type fataler interface{ Fatalf(string, ...any) }

// matches reports whether text matches path, and fails if a sieve would have hidden that.
func matches(t fataler, text, path string) bool {
	globs, err := compileAll(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	matched := false
	for i, g := range globs {
		if !g.Match(path) {
			continue
		}
		matched = true
		var sieve Sieve
		bit := i % SieveSize
		sieve.Add(bit, g)
		if got := sieve.Candidates(KeyOf(path)); got != 1<<bit {
			t.Fatalf("%q matches %q, but the sieve's candidates are %b", g, path, got)
		}
	}
	return matched
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		glob    string
		yes, no []string
	}{
		{"/", []string{"/"}, []string{"/a"}},
		{"/a/*", []string{"/a/b", "/a/.b"}, []string{"/a", "/a/b/c", "/ab"}},
		{"/a?b", []string{"/a.b", "/aéb", "/a\xffb", "/a\nb"}, []string{"/a/b", "/ab", "/a..b"}},
		{"/?a", []string{"/.a"}, []string{"/a"}},
		{"/*??", []string{"/aé", "/éé"}, []string{"/é", "/世"}},
		{"/**", []string{"/", "/a", "/a/b"}, nil},
		{"/a/**", []string{"/a", "/a/b", "/a/b/.c"}, []string{"/ab", "/", "/b/a"}},
		{"/**/x", []string{"/x", "/a/b/x", "/x/x"}, []string{"/", "/ax", "/x/a"}},
		{"/a/**/b/**/c", []string{"/a/b/c", "/a/x/b/b/y/c"}, []string{"/a/c", "/a/c/b"}},
		{"/a/**/**", []string{"/a", "/a/b"}, []string{"/b"}},
		{"/a**b", []string{"/ab", "/axb"}, []string{"/a/b"}},
		{"/[a-p]", []string{"/a", "/p"}, []string{"/q", "/A", "/-"}},
		{"/a[^x]b", []string{"/ayb", "/a\xffb"}, []string{"/axb", "/a/b"}},
		{"/[!x]", []string{"/y"}, []string{"/x"}},
		{`/[-a][a-][\]]`, []string{"/--]", "/aa]"}, []string{"/b-]"}},
		{"/[{,}]", []string{"/{", "/,"}, []string{"/a"}},
		{"/a{,.d}", []string{"/a", "/a.d"}, []string{"/a.", "/a,.d"}},
		{"/{a/*,b}/c", []string{"/a/x/c", "/b/c"}, []string{"/a/c"}},
		{`/{a\,b,\}}`, []string{"/a,b", "/}"}, []string{"/a"}},
		{`/\*\?\[\{\\`, []string{`/*?[{\`}, []string{`/a?[{\`}},
		{"/a,b]", []string{"/a,b]"}, []string{"/a"}},
		{"//a/./b", []string{"/a/b"}, []string{"/a"}},
		{"/\xff*", []string{"/\xffa"}, []string{"/\xfea", "/\uFFFD"}},
		{"/\xc3*", []string{"/\xc3a"}, []string{"/é"}},
	} {
		for _, path := range slices.Concat(c.yes, c.no) {
			if got, want := matches(t, c.glob, path), slices.Contains(c.yes, path); got != want {
				t.Errorf("%q on %q = %v, want %v", c.glob, path, got, want)
			}
		}
	}
}

func TestMalformedGlobsAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"/[a":                               "never closed",
		"/[a-":                              "never closed",
		`/[a\`:                              "never closed",
		"/[^":                               "never closed",
		"/[]":                               "empty",
		"/[^]":                              "empty",
		"/[z-a]":                            "backwards",
		"/[a/b]":                            "within its name",
		"/[[:digit:]]":                      "named classes",
		"/{a,b":                             "never closed",
		"/a}":                               `has no "{"`,
		"/{a,{b,c}}":                        "nest",
		`/a\`:                               "backslash",
		`/a\/b`:                             "backslash",
		"/a/../b":                           `".."`,
		"/" + strings.Repeat("a", 4096):     "longer than 4096",
		"/" + strings.Repeat("{a,b}", 11):   "more than 1024",
		"/" + strings.Repeat("{,,,,}", 600): "more than 1024",
	} {
		if _, err := compileAll(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want an error with %q", text, err, cause)
		}
	}
}

// A matcher that backtracks into every star would not finish these.
func TestManyStarsStayPolynomial(t *testing.T) {
	for text, path := range map[string]string{
		"/" + strings.Repeat("*a", 100) + "b*":    "/" + strings.Repeat("a", 255),
		strings.Repeat("/**/a", 500) + "/b/**":    strings.Repeat("/a", 2000),
		strings.Repeat("/**/*a*a", 100) + "/b/**": strings.Repeat("/aaaaaaaaaaaaaaa", 250),
	} {
		if matches(t, text, path) {
			t.Errorf("%.40q matches a path without a b", text)
		}
	}
}

func TestReaches(t *testing.T) {
	for text, want := range map[string]bool{
		"/boot/grub": true, "/boot/grub/a/*": true, "/boot/**": true, "/**/x": true, "/*/g*/x": true,
		"/boot": false, "/*": false, "/boot/grub2/x": false, "/opt/**": false,
	} {
		g, err := Compile(text)
		if err != nil || g.Reaches("/boot/grub") != want {
			t.Errorf("%q reaches /boot/grub: want %v (error %v)", text, want, err)
		}
	}
}

func TestLiteral(t *testing.T) {
	for text, want := range map[string]string{
		"/": "/", "/a//b/": "/a/b", `/a\*\\ b`: `/a*\ b`, "/a*": "", "/a?": "", "/[a]": "",
	} {
		g, err := Compile(text)
		if got, ok := g.Literal(); err != nil || got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v, %v; want %q", text, got, ok, err, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("/etc/**/*.{a,b[0-9]}", "etc/x/y.b1")
	f.Add(`/[^\]-a]?\*`, "é\xff*")
	f.Add("/a/\xc3{\xa9,}", "a/é")
	f.Fuzz(func(t *testing.T, text, name string) {
		globs, err := compileAll(text)
		if err != nil {
			return
		}
		subject := path.Join("/", name)
		matches(t, text, subject)
		for _, g := range globs {
			if g.Match(subject) && !g.Beneath().Match(path.Join(subject, "x")) {
				t.Errorf("%q matches %q, but Beneath misses its child", g, subject)
			}
			if g.Match(subject) && subject != "/" && !g.Reaches(subject) {
				t.Errorf("%q matches %q without reaching it", g, subject)
			}
		}
	})
}
