package textdiff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type pair struct{ before, after []byte }

// pairs generates a file and an edited or unrelated version of it.
func pairs() *rapid.Generator[pair] {
	awkward := []string{
		"a\n", "b\n", "\n", "}\n", "a\r\n", "\r\n", "\r", "caf\xe9\n", " \n", "\t\n", "joined",
		"--- a/f\n", "+++ b/f\n", "@@ -1 +1 @@\n", "\\ No newline at end of file\n",
	}
	return rapid.Custom(func(t *rapid.T) pair {
		line := rapid.SampledFrom(awkward[:rapid.IntRange(1, len(awkward)).Draw(t, "alphabet")])
		if rapid.Bool().Draw(t, "distinct lines") {
			line = rapid.OneOf(line, rapid.Map(rapid.IntRange(0, 999), func(n int) string { return fmt.Sprintln(n) }))
		}
		file := func() []string {
			size := rapid.SampledFrom([]int{0, 10, 40, 300}).Draw(t, "size")
			return rapid.SliceOfN(line, size, size+10).Draw(t, "lines")
		}
		before := file()
		after := slices.Clone(before)
		if rapid.IntRange(0, 3).Draw(t, "unrelated") == 3 {
			after = file()
		}
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			start := rapid.IntRange(0, len(after)).Draw(t, "start")
			end := min(start+rapid.IntRange(0, 8).Draw(t, "length"), len(after))
			inserted := slices.Clone(after[start:end])
			after = slices.Delete(after, start, end)
			if rapid.Bool().Draw(t, "replace rather than move") {
				inserted = rapid.SliceOfN(line, 0, 5).Draw(t, "inserted")
			} else {
				start = rapid.IntRange(0, len(after)).Draw(t, "destination")
			}
			after = slices.Insert(after, start, inserted...)
		}
		join := func(lines []string) []byte {
			end := rapid.SampledFrom([]string{"", "\n"}).Draw(t, "dropped end")
			return []byte(strings.TrimSuffix(strings.Join(lines, ""), end))
		}
		return pair{join(before), join(after)}
	})
}

var headerPattern = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@\n$`)

// apply is a strict patch that shares no code with the package.
func apply(before []byte, diff string) ([]byte, error) {
	var lines []string
	for line := range strings.Lines(diff) {
		if line[0] == '\\' {
			lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n")
		} else {
			lines = append(lines, line)
		}
	}
	bounds := func(start, length string) (int, int) {
		first, _ := strconv.Atoi(start)
		n, err := strconv.Atoi(length)
		if err != nil {
			n = 1
		}
		if n > 0 {
			first--
		}
		return first, first + n
	}

	source := slices.Collect(strings.Lines(string(before)))
	var result []string
	for used := 0; ; {
		if len(lines) == 0 {
			return []byte(strings.Join(append(result, source[used:]...), "")), nil
		}
		header := headerPattern.FindStringSubmatch(lines[0])
		if header == nil {
			return nil, fmt.Errorf("not a header: %q", lines[0])
		}
		oldStart, oldEnd := bounds(header[1], header[2])
		newStart, newEnd := bounds(header[3], header[4])
		result, used = append(result, source[used:oldStart]...), oldStart
		if len(result) != newStart {
			return nil, fmt.Errorf("wrong start in %q", header[0])
		}
		for lines = lines[1:]; len(lines) > 0 && lines[0][0] != '@'; lines = lines[1:] {
			marker, text := lines[0][0], lines[0][1:]
			if marker != '+' {
				if source[used] != text {
					return nil, fmt.Errorf("line %d is %q, not %q", used+1, source[used], text)
				}
				used++
			}
			if marker != '-' {
				result = append(result, text)
			}
		}
		if used != oldEnd || len(result) != newEnd {
			return nil, fmt.Errorf("wrong length in %q", header[0])
		}
	}
}

func checkRoundTrip(t *testing.T, p pair) []Hunk {
	t.Helper()
	hunks := Compare(p.before, p.after)
	got, err := apply(p.before, unified(t, hunks, Style{}))
	if err != nil || !bytes.Equal(got, p.after) {
		t.Fatalf("%.500q to %.500q: got %.500q, error %v", p.before, p.after, got, err)
	}
	return hunks
}

// fewestChanges is the textbook quadratic solution.
func fewestChanges(p pair) int {
	a, b := slices.Collect(bytes.Lines(p.before)), slices.Collect(bytes.Lines(p.after))
	common := make([]int, len(b)+1)
	for _, line := range a {
		previous := slices.Clone(common)
		for j := range b {
			common[j+1] = max(common[j], previous[j+1])
			if bytes.Equal(line, b[j]) {
				common[j+1] = previous[j] + 1
			}
		}
	}
	return len(a) + len(b) - 2*common[len(b)]
}

func TestDiffsAreExactAndShortest(t *testing.T) {
	generator := pairs()
	for seed := range 1500 {
		p := generator.Example(seed)
		added, removed := Count(checkRoundTrip(t, p))
		if want := fewestChanges(p); added+removed != want {
			t.Fatalf("seed %d: %d changes, want %d", seed, added+removed, want)
		}
	}
}

func TestPatchReproducesTheExactBytes(t *testing.T) {
	if _, err := exec.LookPath("patch"); err != nil {
		t.Skip("patch is not installed")
	}
	dir, generator := t.TempDir(), pairs()
	var diff strings.Builder
	want := map[string][]byte{}
	for seed := range 400 {
		p, name := generator.Example(seed), strconv.Itoa(seed)
		if err := os.WriteFile(filepath.Join(dir, name), p.before, 0o600); err != nil {
			t.Fatal(err)
		}
		if hunks := Compare(p.before, p.after); hunks != nil {
			fmt.Fprintf(&diff, "--- a/%s\n+++ b/%[1]s\n%s", name, unified(t, hunks, Style{}))
		}
		want[name] = p.after
	}

	patch := exec.Command("patch", "-p1", "--fuzz=0", "--batch")
	patch.Dir, patch.Stdin = dir, strings.NewReader(diff.String())
	if out, err := patch.CombinedOutput(); err != nil || bytes.Contains(out, []byte("offset")) {
		t.Fatalf("patch: %v\n%s", err, out)
	}
	for name, after := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, after) {
			t.Errorf("seed %s: got %q, want %q, error %v", name, got, after, err)
		}
	}
}

func TestLargeFilesOfEveryShape(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			added, removed := Count(checkRoundTrip(t, shape.generate(128<<10)))
			if shape.maxChanges > 0 && added+removed > shape.maxChanges {
				t.Errorf("%d changes, want at most %d", added+removed, shape.maxChanges)
			}
		})
	}
}

func TestSearchWithoutStepsIsStillCorrect(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() sequence {
		symbols := make([]symbol, rng.IntN(60))
		for i := range symbols {
			symbols[i] = symbol(rng.IntN(3))
		}
		return sequence{symbols: symbols}.unsolved()
	}
	unchanged := func(s sequence) (kept []symbol) {
		for i, sym := range s.symbols {
			if !s.changed[i] {
				kept = append(kept, sym)
			}
		}
		return kept
	}
	for range 5000 {
		r := region{random(), random()}
		(&search{reserve: rng.IntN(100), rate: rng.IntN(4)}).solve(r)
		if !slices.Equal(unchanged(r.a), unchanged(r.b)) {
			t.Fatalf("unchanged lines differ in %v", r)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("a\nb\na\n\n"), []byte("b\r\na\nb"))
	f.Fuzz(func(t *testing.T, before, after []byte) { checkRoundTrip(t, pair{before, after}) })
}
