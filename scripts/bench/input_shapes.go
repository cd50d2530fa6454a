package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"smartconfig/scripts/demo/scratch"
)

// largeSize is just under the 8 MiB beyond which content is not stored, with room for edits.
const largeSize = 8 * megabyte

// newRand returns the same sequence on every run.
func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func generated(generate func(*rand.Rand) scratch.Tree) func(*bench) (scratch.Tree, error) {
	return func(*bench) (scratch.Tree, error) { return generate(newRand()), nil }
}

func flatTree(r *rand.Rand) scratch.Tree {
	return settingsTree(r, 2000, 1000, func(i int) string { return fmt.Sprintf("/etc/flat/%d.conf", i) })
}

func deepTree(r *rand.Rand) scratch.Tree {
	const depth = 50
	return settingsTree(r, 500, 1000, func(i int) string {
		return fmt.Sprintf("/etc/deep%d/%s%d.conf", i/depth, strings.Repeat("d/", i%depth), i)
	})
}

func tinyTree(r *rand.Rand) scratch.Tree {
	return settingsTree(r, 5000, 1, func(i int) string { return fmt.Sprintf("/etc/tiny/%d/%d.conf", i/100, i) })
}

func largeTree(r *rand.Rand) scratch.Tree {
	return settingsTree(r, 3, largeSize, func(i int) string { return fmt.Sprintf("/etc/large/%d.conf", i) })
}

func settingsTree(r *rand.Rand, files, size int, path func(i int) string) scratch.Tree {
	tree := make(scratch.Tree, files)
	for i := range tree {
		tree[i] = scratch.File{Path: path(i), Mode: 0o644, Content: []byte(strings.Join(settings(r, size), ""))}
	}
	return tree
}

// settings returns just enough lines to make up size bytes.
func settings(r *rand.Rand, size int) []string {
	var lines []string
	for size > 0 {
		line := setting(r)
		lines = append(lines, line)
		size -= len(line)
	}
	return lines
}

var settingWords = strings.Fields("listen backend timeout retries log cache upstream worker buffer route")

// setting returns a line that is all but sure to be unique, of a fixed length, with nothing in it
// that looks like a secret.
func setting(r *rand.Rand) string {
	word := func() string { return settingWords[r.IntN(len(settingWords))] }
	return fmt.Sprintf("%-17s = %012d\n", word()+"_"+word(), r.Int64N(1e12))
}
