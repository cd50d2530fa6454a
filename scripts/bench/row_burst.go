package main

import (
	"errors"
	"fmt"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// burst measures how long the recorder takes to catch up with 10,000 files changed at once, and
// the most memory it has held by then. Each run has a new recorder.
func burst(b *bench) error {
	const changes = 10_000
	tree, err := b.tenfold()
	if err != nil {
		return err
	}
	files := editable(tree)
	if len(files) < changes {
		return fmt.Errorf("this machine's files make only %d to edit, of %d", len(files), changes)
	}

	var (
		times []time.Duration
		peak  quantity
	)
	for start := time.Now(); b.wantsRun(len(times), start); {
		err := b.watching(tree, func(w watchedSite) error {
			elapsed, err := w.saveAll(files[:changes])
			if err != nil {
				return err
			}
			times = append(times, elapsed)
			highWater, err := w.memory("VmHWM")
			if highWater.value > peak.value {
				peak = highWater
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	b.table.add(result{
		work: "10,000 files at once", input: tenfoldName,
		ours: timeOf(percentile(times, 50)), targets: []target{atMost(timeOf(3 * time.Second))},
	})
	b.table.add(result{
		work: "recorder's peak memory", input: tenfoldName,
		ours: peak, targets: []target{atMost(bytesOf(64 * megabyte))},
	})
	b.table.note("The recorder's peak is the highest of any run, through a baseline and then the 10,000 changes.")
	return nil
}

// saveAll edits the files, and returns the time from the last write until all have an entry.
// It polls the store, because the recorder's log only summarises a flood.
func (w watchedSite) saveAll(files scratch.Tree) (time.Duration, error) {
	baseline, err := w.newestID()
	if err != nil {
		return 0, err
	}
	for _, file := range files {
		if err := w.site.edit(file.Path); err != nil {
			return 0, err
		}
	}
	written := time.Now()

	var (
		elapsed    time.Duration
		incomplete error
	)
	err = scratch.Poll(w.site.ctx, func() (bool, error) {
		newest, err := w.newestID()
		elapsed = time.Since(written)
		added := newest - baseline
		if err != nil || added < len(files) {
			incomplete = fmt.Errorf("%d entries for %d changes", added, len(files))
			return false, err
		}
		entries, err := w.log(added)
		incomplete = checkCovers(restorablePaths(entries), files)
		return incomplete == nil, err
	})
	if err != nil {
		return 0, errors.Join(err, incomplete)
	}
	return elapsed, nil
}
