package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"smartconfig/scripts/demo/scratch"
)

// A history is a made-up past of that many changes: rounds in which every busy file changes,
// and now and then the quiet one. However long it is, the quiet file has the same number of
// versions, spread evenly, so that printing its log is always the same job.
type history int

const (
	busyFiles     = 1000
	quietPath     = "/etc/app0/part0/quiet.conf"
	quietVersions = 20
)

func (h history) rounds() int { return int(h) / busyFiles }

func (h history) changesQuietPath(round int) bool { return round%(h.rounds()/quietVersions) == 0 }

// round returns the files that round n writes. Round 0 writes them all.
func (h history) round(n int) scratch.Tree {
	var tree scratch.Tree
	add := func(path string) {
		// A path's content keeps its length, so that it can be overwritten in place.
		tree = append(tree, scratch.File{Path: path, Mode: 0o644, Content: fmt.Appendf(nil, "# %s\nround = %06d\n", path, n)})
	}
	for i := range busyFiles {
		add(fmt.Sprintf("/etc/app%d/part%d/%d.conf", i/100, i/10%10, i%10))
	}
	if h.changesQuietPath(n) {
		add(quietPath)
	}
	return tree
}

// scWithHistory plays h to the product, with a snapshot after each round.
func (b *bench) scWithHistory(h history) (sc, error) {
	k, err := b.newSC(h.round(0))
	if err != nil {
		return k, err
	}
	for n := range h.rounds() {
		for _, file := range h.round(n) {
			if err := overwrite(k.site.path(file.Path), file.Content); err != nil {
				return k, err
			}
		}
		if err := k.snapshot(); err != nil {
			return k, err
		}
	}
	entries, err := k.newestID()
	if err != nil {
		return k, err
	}
	if entries < int(h) {
		return k, fmt.Errorf("%d changes left only %d entries", h, entries)
	}
	return k, nil
}

// overwrite does not truncate, which on ext4 would start a write to disk at every close.
func overwrite(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// gitWithHistory plays h to git, with a commit for each change as the product has an entry for
// each, and then builds the changed-path filters.
func (b *bench) gitWithHistory(program string, h history) (git, error) {
	s, err := b.newSite(h.round(0))
	k := git{s, program}
	if err != nil {
		return k, err
	}
	if err := k.reset(); err != nil {
		return k, err
	}
	stream, feed := io.Pipe()
	defer stream.Close()
	go func() { feed.CloseWithError(h.writeFastImport(feed)) }()
	fastImport := k.command("fast-import", "--quiet")
	fastImport.Stdin = stream
	if err := execute(fastImport); err != nil {
		return k, err
	}
	return k, execute(k.command("commit-graph", "write", "--reachable", "--changed-paths"))
}

func (h history) writeFastImport(w io.Writer) error {
	out := bufio.NewWriter(w)
	seconds := 1_700_000_000
	for n := range h.rounds() {
		for _, file := range h.round(n) {
			seconds++
			fmt.Fprintf(out, "commit refs/heads/main\ncommitter bench <bench@example.invalid> %d +0000\ndata 5\nedit\n", seconds)
			fmt.Fprintf(out, "M 644 inline %s\ndata %d\n%s\n", belowEtc(file.Path), len(file.Content), file.Content)
		}
	}
	return out.Flush()
}
