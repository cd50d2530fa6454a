package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"smartconfig/scripts/demo/scratch"
)

// floors measures what no tuning can go below: reading the input, and starting the program.
func floors(b *bench) error {
	return errors.Join(hashFloor(b), startFloor(b))
}

func hashFloor(b *bench) error {
	for _, in := range b.selectedInputs() {
		tree, err := in.build(b)
		if err != nil {
			return err
		}
		s, err := b.newSite(tree)
		if err != nil {
			return err
		}
		var sums map[string]checksum
		times, err := b.race(in.cache, contender{
			name: "hash",
			dir:  s.dir,
			run: func() (err error) {
				sums, err = hashFiles(s.dir)
				return err
			},
			check: func() error { return checkSums(s, sums, tree) },
		})
		if err != nil {
			return err
		}
		b.table.add(result{work: "floor: read and hash", input: in.name, ours: times["hash"]})
		b.table.note("Reading and hashing is timed inside the benchmark's process, on every CPU.")
	}
	return nil
}

type checksum = [sha256.Size]byte

// hashFiles returns the checksum of each regular file under dir that can be read.
func hashFiles(dir string) (map[string]checksum, error) {
	var mu sync.Mutex
	sums := make(map[string]checksum)
	err := eachFile(dir, runtime.NumCPU(), func(name string) {
		content, err := os.ReadFile(name)
		if err != nil {
			return
		}
		sum := sha256.Sum256(content)
		mu.Lock()
		defer mu.Unlock()
		sums[name] = sum
	})
	return sums, err
}

func checkSums(s site, sums map[string]checksum, tree scratch.Tree) error {
	for _, file := range tree.Regular() {
		if sums[s.path(file.Path)] != sha256.Sum256(file.Content) {
			return fmt.Errorf("%s was not hashed", file.Path)
		}
	}
	return nil
}

func startFloor(b *bench) error {
	k, err := b.newSC(nil)
	if err != nil {
		return err
	}
	run := func() ([]byte, error) { return output(k.site.command(k.program, "--version")) }
	times, err := b.race(warm, printer(product.name, k.site, run, func(version []byte) error {
		if len(version) == 0 {
			return errors.New("no version was printed")
		}
		b.table.note("Measured: %s.", bytes.TrimSpace(version))
		return nil
	}))
	if err != nil {
		return err
	}
	b.table.add(result{work: "floor: sc --version", ours: times[product.name]})
	return nil
}
