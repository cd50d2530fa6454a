package main

import (
	"fmt"
	"slices"
	"strings"

	"smartconfig/scripts/demo/scratch"
)

// An input is a tree under /etc, all of which the default scope records with its content, so that
// every tool has the same work to do.
type input struct {
	name     string
	about    string
	build    func(*bench) (scratch.Tree, error)
	cache    cacheState
	allPeers bool // else only git, which the targets are set against, to keep the run short
}

const tenfoldName = "10x"

var inputs = []input{
	{name: "usual", about: "this machine's /etc, topped up from /usr if small", build: (*bench).usual, allPeers: true},
	{name: tenfoldName, about: "ten distinct copies of usual", build: (*bench).tenfold, allPeers: true},
	{name: "flat", about: "one directory", build: generated(flatTree)},
	{name: "deep", about: "directories nested 50 deep", build: generated(deepTree)},
	{name: "tiny", about: "one line a file", build: generated(tinyTree)},
	{name: "large", about: "files near the size limit", build: generated(largeTree)},
	{name: "cold", about: "usual, with tree and store dropped from the page cache", build: (*bench).usual, cache: cold},
}

func (b *bench) selectedInputs() []input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in input) bool {
		impossible := in.cache == cold && b.inMemory
		return impossible || !b.inputs.has(in.name)
	})
}

func belowEtc(path string) string { return strings.TrimPrefix(path, "/etc/") }

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// checkCovers fails unless every file of the tree is among the paths.
func checkCovers(paths []string, tree scratch.Tree) error {
	have := setOf(paths)
	if lacking := tree.Filter(func(f scratch.File) bool { return !have[f.Path] }); len(lacking) > 0 {
		return fmt.Errorf("%d of %d paths were not recorded, such as %s", len(lacking), len(tree), lacking[0].Path)
	}
	return nil
}

// editable returns the tree's files to which a comment can be added without changing how they are
// recorded, and whose names every tool prints as they are.
func editable(tree scratch.Tree) scratch.Tree {
	return tree.Regular().Filter(func(f scratch.File) bool {
		return isText(f.Content) && strings.IndexFunc(f.Path, isNotPathRune) < 0
	})
}

func isNotPathRune(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+@", r)
}

// fileToEdit returns the path of an editable file from the middle of the tree.
func fileToEdit(tree scratch.Tree) string {
	files := editable(tree)
	return files[len(files)/2].Path
}
