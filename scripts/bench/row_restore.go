package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"smartconfig/scripts/demo/scratch"
)

// A restorer can bring back the whole tree as it was when marked.
type restorer interface {
	keeper
	mark() error
	restore() error
}

// restoreTree times bringing everything back after rm -rf /etc/*.
func restoreTree(b *bench) error {
	return eachHeat(b, func(h *heat[restorer]) error {
		if err := h.snapshotAll(); err != nil {
			return err
		}
		for _, e := range h.entrants {
			if err := e.keeper.mark(); err != nil {
				return err
			}
		}
		times, err := h.race(func(e entrant[restorer]) contender {
			etc := e.site.path("/etc")
			return contender{
				prepare: func() error { return errors.Join(removeAll(etc), os.Mkdir(etc, 0o755)) },
				run:     e.keeper.restore,
				check:   func() error { return checkHolds(e.site, h.tree) },
			}
		})
		if err != nil {
			return err
		}
		h.report("restore after rm -rf", times, peerTargets{"git": {atMostTimesPeer(1)}})
		return nil
	})
}

// checkHolds fails unless the site's /etc is exactly the tree. Of a mode it compares only what
// git keeps.
func checkHolds(s site, tree scratch.Tree) error {
	const keptBits = fs.ModeSymlink | 0o100
	found, err := scratch.ReadTree(s.dir, "/etc")
	if err != nil {
		return err
	}
	if len(found) != len(tree) {
		return fmt.Errorf("found %d files and links, want %d", len(found), len(tree))
	}
	byPath := make(map[string]scratch.File, len(found))
	for _, file := range found {
		byPath[file.Path] = file
	}
	for _, want := range tree {
		got, ok := byPath[want.Path]
		if !ok || got.Mode&keptBits != want.Mode&keptBits || !bytes.Equal(got.Content, want.Content) {
			return fmt.Errorf("%s is not as it was", want.Path)
		}
	}
	return nil
}
