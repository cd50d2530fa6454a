package printable_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"smartconfig/shared/printable"
	"smartconfig/shared/systest"
)

func TestOnlyInvisibleCharactersAreEscaped(t *testing.T) {
	for _, c := range []struct{ text, line, content string }{
		{`plain "é" \ 日本`, `plain "é" \ 日本`, `plain "é" \ 日本`},
		{"a\tb\r\n", `a\tb\r\n`, "a\tb\\r\n"},
		{"\x1b[2J\u009b\x7f", `\x1b[2J\u009b\x7f`, `\x1b[2J\u009b\x7f`},
		{"caf\xe9\u202e", `caf\xe9\u202e`, `caf\xe9\u202e`},
	} {
		if line, content := printable.Line(c.text), printable.Text(c.text); line != c.line || content != c.content {
			t.Errorf("%q gave %q and %q", c.text, line, content)
		}
	}
}

func TestShellReadsACommandBackAsItsWords(t *testing.T) {
	systest.NeedTools(t, "bash")
	words := []string{"plain", "", "a b", "it's", "$HOME", "`x`", "*", "~", "a;b", "#", "!x", `\`, "line\n1", "\xff'\\7", "é", "{a,b}"}
	command := printable.Command(append([]string{"printf", `%s\0`}, words...)...)
	output, err := exec.Command("bash", "-c", command).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(output) != want || printable.Line(command) != command {
		t.Errorf("%s\n got %q, %v\nwant %q", command, output, err, want)
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b\xff\n\ufffd")
	f.Fuzz(func(t *testing.T, text string) {
		for _, shown := range []string{printable.Line(text), printable.Command(text)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return !strconv.IsPrint(r) }) {
				t.Errorf("%q is shown as %q", text, shown)
			}
		}
	})
}
