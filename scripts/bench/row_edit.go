package main

import (
	"bytes"
	"errors"
	"os"
)

// An editRecorder can add one edited file to its record.
type editRecorder interface {
	keeper
	record(path string) error
	newestContent(path string) ([]byte, error)
}

// oneEdit times recording a single edited file by hand.
func oneEdit(b *bench) error {
	return eachHeat(b, func(h *heat[editRecorder]) error {
		if err := h.snapshotAged(); err != nil {
			return err
		}
		path := fileToEdit(h.tree)
		times, err := h.race(func(e entrant[editRecorder]) contender {
			return contender{
				prepare: func() error { return e.site.edit(path) },
				run:     func() error { return e.keeper.record(path) },
				check:   func() error { return checkNewest(e.keeper, e.site, path) },
			}
		})
		if err != nil {
			return err
		}
		h.report("record one edit", times, interactiveTargets(h.input))
		return nil
	})
}

// checkNewest fails unless the newest recorded content of path is what the disk has.
func checkNewest(k editRecorder, s site, path string) error {
	want, err := os.ReadFile(s.path(path))
	if err != nil {
		return err
	}
	got, err := k.newestContent(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return errors.New("the edit of " + path + " was not recorded")
	}
	return nil
}

// interactiveTargets is for quick commands. On a small tree, starting a process is most of their time.
func interactiveTargets(in input) peerTargets {
	if in.name == tenfoldName {
		return peerTargets{"git": {atMostTimesPeer(0.5)}}
	}
	return peerTargets{"git": {atMostTimesPeer(1)}}
}
