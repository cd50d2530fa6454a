package main

import (
	"os/exec"
	"strconv"

	"smartconfig/scripts/demo/scratch"
)

// sc drives the product.
type sc struct {
	site    site
	program string
}

// newSC returns the product at a new site, for the rows that need no other keeper.
func (b *bench) newSC(tree scratch.Tree) (sc, error) {
	s, err := b.newSite(tree)
	return sc{s, b.toolPaths[product.name]}, err
}

func (k sc) command(args ...string) *exec.Cmd {
	return k.site.command(k.program, append([]string{"--root", k.site.dir}, args...)...)
}

func (k sc) storeDir() string { return k.site.path("/var/lib/smartconfig") }

func (k sc) reset() error { return removeAll(k.storeDir()) }

func (k sc) snapshot() error { return execute(k.command("snapshot")) }

// allEntries, as a limit, asks log for the whole history.
const allEntries = 0

// log returns the newest entries, of the paths given or else of all.
func (k sc) log(limit int, paths ...string) ([]scratch.Entry, error) {
	out, err := output(k.command(append([]string{"log", "--json", "-n", strconv.Itoa(limit)}, paths...)...))
	if err != nil {
		return nil, err
	}
	return scratch.ParseLog(out)
}

// newestID returns the id of the newest entry, of the paths given or else of all, or 0.
func (k sc) newestID(paths ...string) (int, error) {
	entries, err := k.log(1, paths...)
	if len(entries) == 0 {
		return 0, err
	}
	return entries[0].ID, nil
}

func (k sc) recorded() ([]string, error) {
	entries, err := k.log(allEntries)
	return restorablePaths(entries), err
}

// restorablePaths returns the paths of the entries that keep a file's content or a link's target.
func restorablePaths(entries []scratch.Entry) []string {
	var paths []string
	for _, entry := range entries {
		if entry.Kind == "file" || entry.Kind == "link" {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

func (k sc) differs() (bool, error) {
	out, err := output(k.command("diff"))
	return len(out) > 0, err
}

func (k sc) record(path string) error { return execute(k.command("snapshot", path)) }

func (k sc) newestContent(path string) ([]byte, error) {
	id, err := k.newestID(path)
	if err != nil {
		return nil, err
	}
	return output(k.command("cat", "--reveal", strconv.Itoa(id)))
}

func (k sc) mark() error { return execute(k.command("tag", "whole")) }

// restore lets exit 3 pass: it lists generated files, such as ld.so.cache, that
// the inputs never had. The row checks every file that they do have.
func (k sc) restore() error {
	err := execute(k.command("restore", "--at", "whole", "--yes"))
	if exitCode(err) == 3 {
		return nil
	}
	return err
}
