package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/scripts/demo/scratch"
)

// The size of a desktop's /etc.
const (
	usualFiles = 1200
	usualBytes = 6 * megabyte
)

func (b *bench) usual() (scratch.Tree, error) {
	if b.usualTree != nil {
		return b.usualTree, nil
	}
	tree, err := scratch.ReadTree("/", "/etc")
	if err != nil {
		return nil, err
	}
	// These would steer the tools themselves.
	tree = tree.Filter(func(f scratch.File) bool {
		return !strings.Contains(f.Path, "/.git") && !strings.HasPrefix(f.Path, "/etc/smartconfig/")
	})
	tree, err = b.inScope(tree)
	if err != nil {
		return nil, err
	}
	extra := topUp(findSamples("/usr/share", "/usr/lib"), usualFiles-len(tree.Regular()), usualBytes-tree.Size())
	b.usualTree, err = b.inScope(append(tree, extra...))
	return b.usualTree, err
}

// inScope returns the files that the product stores, both where they are and in a copy, since
// some rules go by the directory. Asking it keeps a second version of the scope out of here.
func (b *bench) inScope(tree scratch.Tree) (scratch.Tree, error) {
	k, err := b.newSC(slices.Concat(tree, distinctCopy(tree, 1)))
	if err != nil {
		return nil, err
	}
	if err := k.snapshot(); err != nil {
		return nil, err
	}
	paths, err := k.recorded()
	if err != nil {
		return nil, err
	}
	stored := setOf(paths)
	tree = tree.Filter(func(f scratch.File) bool { return stored[f.Path] && stored[copyPath(f.Path, 1)] })
	if len(editable(tree)) == 0 {
		return nil, errors.New("sc snapshot recorded no text file of a copy of /etc")
	}
	return tree, nil
}

func (b *bench) tenfold() (scratch.Tree, error) {
	usual, err := b.usual()
	tree := slices.Clone(usual)
	for n := 1; n < 10; n++ {
		tree = append(tree, distinctCopy(usual, n)...)
	}
	return tree, err
}

// distinctCopy returns the tree's nth copy, in which no file has the content it has in another,
// so that no tool can store it once.
func distinctCopy(tree scratch.Tree, n int) scratch.Tree {
	copied := slices.Clone(tree)
	for i, file := range copied {
		copied[i].Path = copyPath(file.Path, n)
		if !file.IsLink() {
			copied[i].Content = fmt.Appendf(slices.Clip(file.Content), "# copy %d\n", n)
		}
	}
	return copied
}

func copyPath(path string, n int) string { return fmt.Sprintf("/etc/copy%d/%s", n, belowEtc(path)) }
