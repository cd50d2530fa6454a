package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// A cost is what one command took.
type cost struct{ time, memory quantity }

// storeGrowth measures the recorder and the upkeep commands on two histories of the same files.
func storeGrowth(b *bench) error {
	const shorter = "sc at 100,000"
	g, ok := b.findGauge()
	if !ok {
		return nil
	}
	// Upkeep reads everything, so ten times the entries may take ten times as long.
	steady, linear := atMostTimesPeer(1.5), atMostTimesPeer(1.5*float64(longerHistory/longHistory))
	jobs := []struct {
		work         string
		measure      func(gauge, sc) (cost, error)
		time, memory target
	}{
		{"recorder's start", b.recorderStart, steady, steady},
		{"fsck", fsck, linear, atMost(bytesOf(256 * megabyte))},
		{"fsck --repair, index gone", rebuildIndex, linear, atMost(bytesOf(256 * megabyte))},
		{"prune by a tenth", pruneByATenth, linear, atMost(bytesOf(256 * megabyte))},
		{"purge one path", purgeQuietPath, linear, atMost(bytesOf(256 * megabyte))},
	}
	long, err := b.scWithHistory(longHistory)
	if err != nil {
		return err
	}
	longer, err := b.scWithHistory(longerHistory)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		theirs, longErr := job.measure(g, long)
		ours, longerErr := job.measure(g, longer)
		if err := errors.Join(longErr, longerErr); err != nil {
			return fmt.Errorf("%s: %w", job.work, err)
		}
		b.table.add(result{job.work, "1,000,000 changes", ours.time, shorter, theirs.time, []target{job.time}})
		b.table.add(result{job.work, "peak memory", ours.memory, shorter, theirs.memory, []target{job.memory}})
	}
	b.table.note("fsck, prune and purge are timed once each.")
	return nil
}

// recorderStart runs until the first scan is done, and takes the median of several starts.
func (b *bench) recorderStart(_ gauge, k sc) (c cost, err error) {
	var times []time.Duration
	for began := time.Now(); b.wantsRun(len(times), began); {
		start := time.Now()
		recorder, err := scratch.StartRecorder(b.ctx, b.recorderPath(), k.site.dir)
		if err != nil {
			return cost{}, err
		}
		times = append(times, recorder.Baseline.Time.Sub(start))
		c.memory, err = watchedSite{k, recorder}.memory("VmHWM")
		err = errors.Join(err, recorder.Stop())
		if err != nil {
			return cost{}, err
		}
	}
	c.time = timeOf(percentile(times, 50))
	return c, nil
}

func fsck(g gauge, k sc) (cost, error) { return g.costOf(k, "no problems", "fsck") }

func rebuildIndex(g gauge, k sc) (cost, error) {
	if err := removeAll(k.storeDir() + "/index"); err != nil {
		return cost{}, err
	}
	return g.costOf(k, "nothing was lost", "fsck", "--repair")
}

// pruneByATenth is the usual case, and the dearest: nearly everything is kept, and so copied.
func pruneByATenth(g gauge, k sc) (cost, error) {
	out, err := output(k.command("prune", "--dry-run", "--json", "--max-size", "1TiB"))
	if err != nil {
		return cost{}, err
	}
	var store struct {
		Size int `json:"size"`
	}
	if err := json.Unmarshal(out, &store); err != nil {
		return cost{}, fmt.Errorf("parse the report of a dry run: %w", err)
	}
	return g.costOf(k, "pruned ", "prune", "--yes", "--max-size", strconv.Itoa(store.Size-1))
}

func purgeQuietPath(g gauge, k sc) (cost, error) {
	return g.costOf(k, "purged ", "purge", "--yes", quietPath)
}

// costOf runs a command that must say that it did its job.
func (g gauge) costOf(k sc, done string, args ...string) (cost, error) {
	start := time.Now()
	out, err := output(g.command(k.site, k.command(args...).Args...))
	elapsed := time.Since(start)
	if err != nil {
		return cost{}, err
	}
	if !bytes.Contains(out, []byte(done)) {
		return cost{}, fmt.Errorf("it printed %.200q", out)
	}
	peak, err := g.peak(k.site)
	return cost{timeOf(elapsed), bytesOf(peak)}, err
}
