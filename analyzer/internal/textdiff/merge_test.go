package textdiff_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/systest"
)

func TestMerge(t *testing.T) {
	const conflict = "(conflict)"
	for _, c := range []struct{ name, base, left, right, want string }{
		{"a line added below one that goes", "a\nb\n", "a\n", "a\nb\nc\n", "a\nc\n"},
		{"neighbours", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"the same change twice", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"},
		{"nothing is left", "a\nb\n", "a\n", "b\n", ""},
		{"one line changed twice", "a\n", "b\n", "c\n", conflict},
		{"two additions at one place", "a\n", "a\nb\n", "a\nc\n", conflict},
		{"an addition among lines that go", "a\nb\n", "", "a\nc\nb\n", conflict},
		{"an addition after a line that loses its end", "a\n", "b", "a\nc\n", conflict},
		{"one line added at two places", "a\nb\n", "x\na\nb\n", "a\nb\nx\n", conflict},
		{"a line that goes has moved", "x\na\nb\n", "a\nb\n", "a\nb\nx\n", conflict},
		{"braces added at two places", "a\nb\n", "x {\n}\na\nb\n", "a\nb\ny {\n}\n", "x {\n}\na\nb\ny {\n}\n"},
		{"binary", "a\n\x00\nb\n", "A\n\x00\nb\n", "a\n\x00\nB\n", conflict},
	} {
		for _, sides := range [][2]string{{c.left, c.right}, {c.right, c.left}} {
			merged, ok := textdiff.Merge([]byte(c.base), []byte(sides[0]), []byte(sides[1]))
			if !ok {
				merged = []byte(conflict)
			}
			if string(merged) != c.want {
				t.Errorf("%s: got %q, want %q", c.name, merged, c.want)
			}
		}
	}
}

// editLines replaces or removes a few lines, and adds lines after some. No two lines
// are alike, so that the edit has one diff only.
func editLines(random *rand.Rand, base []string, mark string) []string {
	edited := slices.Clone(base)
	for range 1 + random.IntN(3) {
		i := random.IntN(len(base))
		fresh := fmt.Sprintln(mark, i)
		edited[i] = []string{"", fresh, base[i] + fresh}[random.IntN(3)]
	}
	return edited
}

// Whatever git merges, Merge gives the same. Whatever else it merges has every line of both edits in its place.
func TestMergeAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		systest.Lacking(t, "git")
	}
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 2))
	var byBoth, byNeither, neighbours int
	for range 300 {
		base := make([]string, 2+random.IntN(20))
		for i := range base {
			base[i] = fmt.Sprintln("line", i)
		}
		left, right := editLines(random, base, "left"), editLines(random, base, "right")
		var texts [3][]byte
		for i, lines := range [][]string{base, left, right} {
			texts[i] = []byte(strings.Join(lines, ""))
			systest.Write(t, fmt.Sprint(dir, "/", i), string(texts[i]))
		}
		git := exec.Command("git", "merge-file", "-p", "1", "0", "2")
		git.Dir = dir
		theirs, err := git.Output()
		exit, conflicts := errors.AsType[*exec.ExitError](err)
		if !conflicts || exit.ExitCode() > 127 {
			systest.Must(t, err)
		}
		ours, merged := textdiff.Merge(texts[0], texts[1], texts[2])
		sound := true
		switch {
		case !conflicts:
			byBoth++
			sound = merged && string(ours) == string(theirs)
		case !merged:
			byNeither++
		default:
			neighbours++
			sound = keepsEdit(ours, texts[0], texts[1], texts[2]) && keepsEdit(ours, texts[0], texts[2], texts[1])
		}
		if !sound {
			t.Fatalf("merging %q gave %q, %v; git gave %q", texts, ours, merged, theirs)
		}
	}
	if min(byBoth, byNeither, neighbours) < 20 {
		t.Errorf("too few of some kind: %d merged by both, %d by neither, %d by Merge alone", byBoth, byNeither, neighbours)
	}
}

// keepsEdit reports whether merged is exactly one side, but for the lines that the other added or removed.
func keepsEdit(merged, base, side, other []byte) bool {
	lines := func(text []byte) []string { return slices.Collect(strings.Lines(string(text))) }
	inBase, inOther := lines(base), lines(other)
	added := func(line string) bool { return slices.Contains(inOther, line) && !slices.Contains(inBase, line) }
	removed := func(line string) bool { return slices.Contains(inBase, line) && !slices.Contains(inOther, line) }
	return slices.Equal(slices.DeleteFunc(lines(merged), added), slices.DeleteFunc(lines(side), removed))
}
