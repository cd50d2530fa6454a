package textdiff

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func unified(tb testing.TB, hunks []Hunk, style Style) string {
	tb.Helper()
	var out strings.Builder
	if err := Write(&out, hunks, style); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

// spread makes a line of each character.
func spread(s string) string { return strings.Join(strings.Split(s, ""), "\n") + "\n" }

func TestUnifiedOutput(t *testing.T) {
	const noNewline = "\\ No newline at end of file\n"
	for _, tt := range []struct{ name, before, after, want string }{
		{"equal", "a\n", "a\n", ""},
		{"created", "", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"emptied", "a\n", "", "@@ -1 +0,0 @@\n-a\n"},
		{"final newline added", "a", "a\n", "@@ -1 +1 @@\n-a\n" + noNewline + "+a\n"},
		{"context without newline", "a\nz", "b\nz", "@@ -1,2 +1,2 @@\n-a\n+b\n z\n" + noNewline},
		{"line end converted", "a\r\n", "a\n", "@@ -1 +1 @@\n-a\r\n+a\n"},
		{
			"touching contexts share a hunk", spread("a123456b"), spread("123456"),
			"@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n",
		},
		{
			"distant changes do not", spread("a1234567b"), spread("1234567"),
			"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n",
		},
		{
			"a stanza is added whole", spread("xA{}C{}"), spread("yA{}B{}C{}"),
			"@@ -1,7 +1,10 @@\n-x\n+y\n A\n {\n }\n+B\n+{\n+}\n C\n {\n }\n",
		},
		{
			"a replacement among equal lines stays together", spread("aaaa"), spread("abaa"),
			"@@ -1,4 +1,4 @@\n a\n-a\n+b\n a\n a\n",
		},
		{
			"a unique line moves past repeated ones", spread("Uaaa"), spread("aaaU"),
			"@@ -1,4 +1,4 @@\n-U\n a\n a\n a\n+U\n",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := unified(t, Compare([]byte(tt.before), []byte(tt.after)), Style{}); got != tt.want {
				t.Errorf("got:\n%swant:\n%s", got, tt.want)
			}
		})
	}
}

func TestLinesKnowTheirPlace(t *testing.T) {
	hunks := Compare([]byte("a\nb\nc"), []byte("b\nx\ny\nc"))
	want := []Line{
		{Removed, []byte("a\n"), 0, -1},
		{Context, []byte("b\n"), 1, 0},
		{Added, []byte("x\n"), -1, 1},
		{Added, []byte("y\n"), -1, 2},
		{Context, []byte("c"), 2, 3},
	}
	if got := slices.Collect(hunks[0].Lines()); !reflect.DeepEqual(got, want) {
		t.Errorf("Lines = %v, want %v", got, want)
	}
	if added, removed := Count(hunks); added != 2 || removed != 1 {
		t.Errorf("Count = +%d -%d, want +2 -1", added, removed)
	}
}

func TestStyleReplacesHeadersAndLines(t *testing.T) {
	got := unified(t, Compare([]byte("a\n"), []byte("b")), Style{
		Header: func(dst []byte, h Hunk) []byte { return fmt.Appendf(dst, "<%s>", h.Header()) },
		Line:   func(dst []byte, l Line) []byte { return fmt.Appendf(dst, "%c%q", l.Op, l.Text()) },
	})
	if want := "<@@ -1 +1 @@>\n-\"a\"\n+\"b\"\n\\ No newline at end of file\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriteReportsErrors(t *testing.T) {
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for _, lines := range []int{1, 100_000} {
		hunks := Compare(nil, bytes.Repeat([]byte("a\n"), lines))
		if err := Write(w, hunks, Style{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%d lines: error = %v, want a closed pipe", lines, err)
		}
	}
}

func TestOnlyNULMakesContentBinary(t *testing.T) {
	for content, want := range map[string]bool{
		"":                                     false,
		"caf\xe9\x1b[0m\r\n":                   false,
		strings.Repeat("a\n", 10_000) + "\x00": true,
	} {
		if got := Binary([]byte(content)); got != want {
			t.Errorf("Binary(%.20q) = %v, want %v", content, got, want)
		}
	}
}
