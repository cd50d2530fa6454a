package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// A textShape makes two versions of a large file, as lines, from the unique lines it is given.
type textShape struct {
	name     string
	versions func(r *rand.Rand, lines []string) (before, after []string)
}

var textShapes = []textShape{
	{"one line changed", func(r *rand.Rand, lines []string) (before, after []string) {
		return lines, replaceEvery(r, lines, len(lines))
	}},
	{"1% of lines", func(r *rand.Rand, lines []string) (before, after []string) {
		return lines, replaceEvery(r, lines, 100)
	}},
	{"all lines", func(r *rand.Rand, lines []string) (before, after []string) {
		return lines, replaceEvery(r, lines, 1)
	}},
	{"shuffled", func(r *rand.Rand, lines []string) (before, after []string) {
		after = slices.Clone(lines)
		r.Shuffle(len(after), func(i, j int) { after[i], after[j] = after[j], after[i] })
		return lines, after
	}},
	{"8 distinct lines", func(r *rand.Rand, lines []string) (before, after []string) {
		for range lines {
			before, after = append(before, lines[r.IntN(8)]), append(after, lines[r.IntN(8)])
		}
		return before, after
	}},
	{"one long line", func(_ *rand.Rand, lines []string) (before, after []string) {
		line := strings.ReplaceAll(strings.Join(lines, ""), "\n", ";")
		return []string{line, "1\n"}, []string{line, "2\n"}
	}},
}

func replaceEvery(r *rand.Rand, lines []string, stride int) []string {
	edited := slices.Clone(lines)
	for i := stride / 2; i < len(edited); i += stride {
		edited[i] = setting(r)
	}
	return edited
}

// textDiff times the diff of two stored versions of a large file, against GNU diff on plain files.
func textDiff(b *bench) error {
	patch, ok := b.findTool("patch")
	if !ok {
		return errors.New("patch is needed to check the diffs")
	}
	var failures []error
	for _, shape := range textShapes {
		r := newRand()
		before, after := shape.versions(r, settings(r, largeSize))
		times, err := raceDiffs(b, patch, []byte(strings.Join(before, "")), []byte(strings.Join(after, "")))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", shape.name, err))
			continue
		}
		b.table.add(result{
			work: "diff of two 8 MB files", input: shape.name, ours: times[product.name],
			peer: "GNU diff", theirs: times["diff"], targets: []target{atMostTimesPeer(2), atMost(timeOf(2 * time.Second))},
		})
	}
	return errors.Join(failures...)
}

func raceDiffs(b *bench, patch string, before, after []byte) (map[string]quantity, error) {
	const path = "/etc/large.conf"
	k, err := b.newSC(scratch.Tree{
		{Path: path, Mode: 0o644},
		{Path: "/before", Mode: 0o644, Content: before},
		{Path: "/after", Mode: 0o644, Content: after},
	})
	if err != nil {
		return nil, err
	}
	args := []string{"diff"}
	for _, content := range [][]byte{before, after} {
		id, err := k.recordVersion(path, content)
		if err != nil {
			return nil, err
		}
		args = append(args, strconv.Itoa(id))
	}

	applies := func(diff []byte) error {
		cmd := k.site.command(patch, "--quiet", "--fuzz=0", "--output=-", "before")
		cmd.Stdin = bytes.NewReader(diff)
		patched, err := output(cmd)
		if err != nil {
			return err
		}
		if !bytes.Equal(patched, after) {
			return errors.New("the diff does not turn the one version into the other")
		}
		return nil
	}
	contenders := []contender{
		printer(product.name, k.site, func() ([]byte, error) { return output(k.command(args...)) }, applies),
	}
	if diff, ok := b.findTool("diff"); ok {
		contenders = append(contenders, printer("diff", k.site, func() ([]byte, error) {
			out, err := output(k.site.command(diff, "-u", "before", "after"))
			if exitCode(err) == 1 { // the files differ
				return out, nil
			}
			return out, err
		}, applies))
	}
	return b.race(warm, contenders...)
}

// recordVersion gives path that content and returns the id of its entry.
func (k sc) recordVersion(path string, content []byte) (int, error) {
	if err := os.WriteFile(k.site.path(path), content, 0o644); err != nil {
		return 0, err
	}
	if err := k.record(path); err != nil {
		return 0, err
	}
	return k.newestID(path)
}
