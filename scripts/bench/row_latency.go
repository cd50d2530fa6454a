package main

import (
	"cmp"
	"fmt"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// saveLatency measures the time from saving a known file to its durable entry.
func saveLatency(b *bench) error {
	const (
		savesPerRun = 20
		defaultRuns = 5
		pause       = 250 * time.Millisecond // so that the saves are not one burst
	)
	tree, err := b.usual()
	if err != nil {
		return err
	}
	// Each save goes to another file, to stay clear of the limit on one file's entries.
	files := editable(tree)
	files = files[:min(len(files), savesPerRun*cmp.Or(b.runs, defaultRuns))]

	var times []time.Duration
	err = b.watching(tree, func(w watchedSite) error {
		for _, file := range files {
			if err := scratch.Sleep(b.ctx, pause); err != nil {
				return err
			}
			elapsed, err := w.save(file.Path)
			if err != nil {
				return err
			}
			times = append(times, elapsed)
		}
		return nil
	})
	if err != nil {
		return err
	}
	report := func(name string, p float64, limit time.Duration) {
		b.table.add(result{
			work: "save to durable entry", input: fmt.Sprintf("%s of %d", name, len(times)),
			ours: timeOf(percentile(times, p)), targets: []target{atMost(timeOf(limit))},
		})
	}
	report("median", 50, 100*time.Millisecond)
	report("p99", 99, 250*time.Millisecond)
	return nil
}
