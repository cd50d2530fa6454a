package textdiff

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A shape is a kind of large input that is hard for some diff algorithm.
type shape struct {
	name       string
	line       func(*rand.Rand) string
	edit       func(lines []string, rng *rand.Rand) []string // nil for an unrelated file
	maxChanges int                                           // 0 if not known
}

var shapes = []shape{
	{"all different", setting, nil, 0},
	{"all different and short", short, nil, 0},
	{"shuffled", setting, shuffle, 0},
	{"shuffled and short", short, shuffle, 0},
	{"scattered edits", setting, scatter(500, setting), 1000},
	{"one edit", setting, scatter(1, setting), 2},
	{"halves swapped", setting, swapHalves, 0},
	{"one repeated line", oneOf("option = value\n"), scatter(500, setting), 1000},
	{"two symbols", oneOf("0\n", "1\n"), nil, 0},
	{"two symbols edited", oneOf("0\n", "1\n"), scatter(500, oneOf("0\n", "1\n")), 1000},
	{"hundreds of symbols", func(rng *rand.Rand) string { return fmt.Sprintln(rng.IntN(500)) }, nil, 0},
	{"empty lines edited", oneOf("\n"), scatter(500, oneOf("x\n")), 1000},
	{"empty lines replaced", oneOf("\n"), func(l []string, _ *rand.Rand) []string { return []string{strings.Repeat("x\n", len(l)/2)} }, 0},
	{"mostly empty lines", oneOf(append(slices.Repeat([]string{"\n"}, 2000), "x\n")...), nil, 0},
	{"often empty lines", oneOf("\n", "\n", "\n", "\n", "\n", "x\n"), nil, 0},
	{"one long line", oneOf("word "), scatter(1, oneOf("edit ")), 2},
}

func setting(rng *rand.Rand) string { return fmt.Sprintf("option_%016x = some value\n", rng.Uint64()) }

func short(rng *rand.Rand) string { return fmt.Sprintf("%x\n", rng.IntN(1<<24)) }

func oneOf(lines ...string) func(*rand.Rand) string {
	return func(rng *rand.Rand) string { return lines[rng.IntN(len(lines))] }
}

func shuffle(lines []string, rng *rand.Rand) []string {
	rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines
}

func swapHalves(lines []string, _ *rand.Rand) []string {
	return slices.Concat(lines[len(lines)/2:], lines[:len(lines)/2])
}

func scatter(edits int, line func(*rand.Rand) string) func([]string, *rand.Rand) []string {
	return func(lines []string, rng *rand.Rand) []string {
		for range edits {
			lines[rng.IntN(len(lines))] = line(rng)
		}
		return lines
	}
}

func (s shape) generate(size int) pair {
	rng := rand.New(rand.NewPCG(1, 2))
	file := func() (lines []string) {
		for n := 0; n < size; n += len(lines[len(lines)-1]) {
			lines = append(lines, s.line(rng))
		}
		return lines
	}
	lines := file()
	before := strings.Join(lines, "")
	if s.edit == nil {
		lines = file()
	} else {
		lines = s.edit(lines, rng)
	}
	return pair{[]byte(before), []byte(strings.Join(lines, ""))}
}

const benchSize = 8 << 20

func BenchmarkCompareAndWrite(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			p := shape.generate(benchSize)
			b.ReportAllocs()
			var hunks []Hunk
			for b.Loop() {
				hunks = Compare(p.before, p.after)
				if err := Write(io.Discard, hunks, Style{}); err != nil {
					b.Fatal(err)
				}
			}
			added, removed := Count(hunks)
			b.ReportMetric(float64(added+removed), "changes")
		})
	}
}

// BenchmarkSystemDiff is the peer of BenchmarkCompareAndWrite. It gives up on a
// shape after five seconds, since some take minutes.
func BenchmarkSystemDiff(b *testing.B) {
	const differ, timedOut = 1, 124
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			p, dir := shape.generate(benchSize), b.TempDir()
			before, after := filepath.Join(dir, "before"), filepath.Join(dir, "after")
			if err := errors.Join(os.WriteFile(before, p.before, 0o600), os.WriteFile(after, p.after, 0o600)); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				diff := exec.Command("timeout", "5", "diff", "-u", before, after)
				diff.Stdout = io.Discard // a pipe: diff does no work for /dev/null
				if err := diff.Run(); diff.ProcessState.ExitCode() != differ && diff.ProcessState.ExitCode() != timedOut {
					b.Skip("diff:", err)
				}
			}
		})
	}
}
