package rules

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var inherited = []string{"/boot/grub", "/etc"}

func mustCompile(t *testing.T, text string) *Set {
	t.Helper()
	set, err := Compile([]byte(text), inherited)
	if err != nil {
		t.Fatalf("%.80q: %v", text, err)
	}
	return set
}

// meaning is a set without the spelling and position of its rules.
func meaning(t *testing.T, text string) *Set {
	t.Helper()
	set := mustCompile(t, text)
	for i := range set.Rules {
		set.Rules[i].Text, set.Rules[i].Line = "", 0
	}
	return set
}

func TestFileAsSavedMeansWhatTheCleanFileDoes(t *testing.T) {
	const clean = "# mine\nroot /opt/my app\nexclude /opt/my app/*.log\ntier 2 /opt/my app/**\n"
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, saved := range map[string]string{
		"CRLF":              replace("\n", "\r\n"),
		"CR":                replace("\n", "\r"),
		"BOM":               "\uFEFF" + clean,
		"BOM on a rule":     replace("root", "\uFEFFroot"),
		"tabs":              replace(" /", "\t\t/", "tier ", "tier\t"),
		"no-break spaces":   replace(" /", "\u00a0/"),
		"trailing space":    replace("\n", " \t\n"),
		"indentation":       "  " + replace("\n", "\n\t"),
		"blank lines":       replace("\n", "\n\n \n"),
		"no final newline":  strings.TrimSuffix(clean, "\n"),
		"keyword case":      replace("root", "Root", "exclude", "EXCLUDE"),
		"slash after root":  replace("app\n", "app/\n"),
		"slash for a tree":  replace("/**", "/"),
		"doubled slashes":   replace("/opt/", "//opt/./"),
		"Latin-1 comment":   replace("mine", "caf\xe9"),
		"escape in a root":  replace("my app\n", "my\\ app\n"),
		"rule in a comment": replace("# mine", "#exclude /["),
	} {
		if got, want := meaning(t, saved), meaning(t, clean); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q compiles to something else", name, saved)
		}
	}
}

func TestOddNamesCanBeWritten(t *testing.T) {
	for operand, path := range map[string]string{
		`/etc/a#b`:     "/etc/a#b",
		`/etc/a \#b`:   "/etc/a #b",
		`/etc/a\ #b`:   "/etc/a #b",
		`/etc/a\ /b`:   "/etc/a /b",
		`/etc/a\   `:   "/etc/a ",
		`/etc/a\\ `:    `/etc/a\`,
		"/etc/caf\xe9": "/etc/caf\xe9",
		"**/x":         "/etc/a/x",
		"{/etc/a,/b}":  "/b",
	} {
		set := mustCompile(t, "exclude "+operand)
		if set.First(&set.Admission, Subject{Path: path}) == nil {
			t.Errorf("%q does not match %q", operand, path)
		}
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	for line, cause := range map[string]string{
		"exlude /etc/a":              `unknown keyword "exlude"`,
		"/etc/a":                     `unknown keyword "/etc/a"`,
		"\x1b[2J /etc/a":             `unknown keyword "\x1b[2J"`,
		"exclude":                    "exclude needs a path",
		"root # later":               "root needs a path",
		"tier 2":                     "tier needs a path",
		"tier /etc/a":                `from 1 to 4, not "/etc/a"`,
		"tier 0 /etc/a":              `from 1 to 4, not "0"`,
		"tier 5 /etc/a":              `from 1 to 4, not "5"`,
		"exclude /etc/a # noisy":     `the comment "# noisy" needs a line of its own`,
		"root /opt/a\t#mine":         `the comment "#mine" needs a line of its own`,
		"exclude /etc/a /etc/b":      `the second path "/etc/b"`,
		`exclude "/etc/a b"`:         "without quotes",
		"exclude *.log":              `write "/etc/*.log", or "/**/*.log"`,
		"digest {/etc/a,b}":          `"b" is not absolute`,
		"include ~/.bashrc":          "only in ~/.ssh",
		"include ~ann/.ssh/config":   "only in ~/.ssh",
		"exclude /etc/[a":            `bad glob "/etc/[a": "[" is never closed`,
		"exclude /etc/../a":          `bad glob "/etc/../a"`,
		"include /opt/app/**":        `include "/opt/app/**" is outside every root`,
		"include /boot":              "outside every root",
		"include /etcetera/a":        "outside every root",
		"include /{etc,opt}/a":       `include "/opt/a" is outside every root`,
		"root opt":                   "not an absolute path",
		"root ~/.config":             "not an absolute path",
		"root /srv/*/conf":           "has a wildcard",
		"root /opt/../proc":          `bad root "/opt/../proc"`,
		`root /opt/\.\./proc`:        `bad root`,
		"root /":                     "the whole machine",
		"root //.":                   "the whole machine",
		"root /proc":                 "the kernel",
		"root /sys/kernel":           "the kernel",
		"root /dev/":                 "the kernel",
		"\xff\xfer\x00o\x00o\x00t":   "UTF-16",
		strings.Repeat("x", 100_000): `xxx"...`,
	} {
		_, err := Compile([]byte("# first\r\n\r\n"+line+"\nexclude /etc/z\n"), inherited)
		mistake, ok := errors.AsType[*LineError](err)
		if !ok || mistake.Line != 3 || !strings.Contains(mistake.Cause, cause) {
			t.Errorf("%.40q: got %v, want line 3 and %q", line, err, cause)
		}
	}
}

func TestIncludesThatCanTakeEffectAreAccepted(t *testing.T) {
	for _, text := range []string{
		"include /etc", "include /boot/**", "include /**/*.bak", "include /e*/a",
		"include ~/.ssh/config", "include /home/*/.ssh/config",
		"include /opt/app/a\nroot /opt/app",
	} {
		if set := mustCompile(t, text); set.Rules[0].Verb != Include {
			t.Errorf("%q compiles to %v", text, set.Rules)
		}
	}
}

func TestRootsAreLiteralSortedAndDistinct(t *testing.T) {
	set := mustCompile(t, "root /srv/{b,a}\nroot /srv/a/\nroot /opt/\\[x]\nroot /process\nroot /dev/shm/x")
	if want := []string{"/dev/shm/x", "/opt/[x]", "/process", "/srv/a", "/srv/b"}; !slices.Equal(set.Roots, want) {
		t.Errorf("got %q, want %q", set.Roots, want)
	}
}

func TestLimitsRefuseOnlyWhatPassesThem(t *testing.T) {
	thousand := "exclude /" + strings.Repeat("{0,1,2,3,4,5,6,7,8,9}", 3)
	for _, c := range []struct {
		line  string
		fits  int
		cause string
	}{
		{"#" + strings.Repeat("x", 1022), 1024, "larger than 1 MiB"},
		{"exclude /a", MaxRules, "more than 10000 rules"},
		{"root /a", MaxRoots, "more than 1000 roots"},
		{thousand, 50, "more than 50000 globs"},
		{thousand + strings.Repeat("x", 2000), 2, "or 4 MiB"},
	} {
		text := strings.Repeat(c.line+"\n", c.fits)
		mustCompile(t, text)
		_, err := Compile([]byte(text+c.line), inherited)
		if mistake, ok := errors.AsType[*LineError](err); !ok || mistake.Line != c.fits+1 || !strings.Contains(mistake.Cause, c.cause) {
			t.Errorf("got %v, want line %d and %q", err, c.fits+1, c.cause)
		}
	}
}

func TestFirstRuleWinsAcrossSievesAndIndexes(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "exclude /h/.ssh/a%d\nexclude ~/.ssh/{a,b}%[1]d\nexclude /h/.ssh/b%[1]d\n", i)
	}
	set := mustCompile(t, text.String()+"exclude /**")
	for i := range 200 {
		for name, want := range map[string]int{"a": 3*i + 1, "b": 3*i + 2, "c": 601} {
			belowHome := fmt.Sprintf("/.ssh/%s%d", name, i)
			if got := set.First(&set.Admission, Subject{Path: "/h" + belowHome, BelowHome: belowHome}); got.Line != want {
				t.Errorf("%s matched line %d, want %d", belowHome, got.Line, want)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("\uFEFFroot /opt/a b/\r\ninclude /opt/a b/{x,y}/\n")
	f.Add("tier 2 ~/.ssh/**\ndigest **/[a-z]\\ \n# c\rlocal /a #b")
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Compile([]byte(text), inherited)
		if err != nil {
			mistake, ok := errors.AsType[*LineError](err)
			if !ok || mistake.Line < 1 || !utf8.ValidString(mistake.Cause) || strings.ContainsFunc(mistake.Cause, unicode.IsControl) {
				t.Fatalf("%q is not one printable line with a number", err)
			}
			return
		}
		var shown strings.Builder
		for _, rule := range set.Rules {
			fmt.Fprintln(&shown, rule.Text)
		}
		if !reflect.DeepEqual(meaning(t, shown.String()), meaning(t, text)) {
			t.Errorf("the rules as shown, %q, mean something else", shown.String())
		}
	})
}
