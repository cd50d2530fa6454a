package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// eachFile calls visit for every regular file under dir, from that many goroutines.
func eachFile(dir string, workers int, visit func(name string)) error {
	names := make(chan string, 256)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for name := range names {
				visit(name)
			}
		})
	}
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Type().IsRegular() {
			names <- name
		}
		return nil
	})
	close(names)
	running.Wait()
	return err
}

// removeAll is os.RemoveAll with many unlinks in flight. On a disk mounted with discard each one
// waits for the device, and cleaning up would take longer than all that is measured.
func removeAll(dir string) error {
	// Whatever fails here is tried again, and reported, below.
	_ = eachFile(dir, 32, func(name string) { _ = os.Remove(name) })
	return os.RemoveAll(dir)
}
