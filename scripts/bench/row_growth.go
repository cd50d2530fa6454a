package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// A cost is what one command took.
type cost struct{ time, memory quantity }

// storeGrowth measures the recorder and the upkeep commands on two histories of the same files.
func storeGrowth(b *bench) error {
	const shorter = "sc at 100,000"
	// Upkeep reads everything, so ten times the entries may take ten times as long.
	steady, linear := atMostTimesPeer(1.5), atMostTimesPeer(1.5*float64(longerHistory/longHistory))
	jobs := []struct {
		work         string
		measure      func(*bench, sc) (cost, error)
		time, memory target
	}{
		{"recorder's start", recorderStart, steady, steady},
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
		theirs, longErr := job.measure(b, long)
		ours, longerErr := job.measure(b, longer)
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
func recorderStart(b *bench, k sc) (c cost, err error) {
	var times []time.Duration
	for began := time.Now(); b.wantsRun(len(times), began); {
		start := time.Now()
		recorder, err := scratch.StartRecorder(b.ctx, b.recorderPath(), k.site.dir)
		if err != nil {
			return cost{}, err
		}
		times = append(times, recorder.Baseline.Time.Sub(start))
		c.memory, err = watchedSite{k, recorder}.memory("VmHWM")
		if err = errors.Join(err, recorder.Stop()); err != nil {
			return cost{}, err
		}
	}
	c.time = timeOf(percentile(times, 50))
	return c, nil
}

func fsck(_ *bench, k sc) (cost, error) { return costOf(k.command("fsck"), "no problems") }

func rebuildIndex(_ *bench, k sc) (cost, error) {
	if err := removeAll(k.storeDir() + "/index"); err != nil {
		return cost{}, err
	}
	return costOf(k.command("fsck", "--repair"), "nothing was lost")
}

// pruneByATenth is the usual case, and the dearest: nearly everything is kept, and so copied.
func pruneByATenth(_ *bench, k sc) (cost, error) {
	out, err := output(k.command("prune", "--dry-run", "--json", "--max-size", "1TiB"))
	var store struct {
		Size int `json:"size"`
	}
	if err == nil {
		err = json.Unmarshal(out, &store)
	}
	if err != nil {
		return cost{}, err
	}
	return costOf(k.command("prune", "--yes", "--max-size", strconv.Itoa(store.Size-1)), "pruned ")
}

func purgeQuietPath(_ *bench, k sc) (cost, error) {
	return costOf(k.command("purge", "--yes", quietPath), "purged ")
}

// costOf runs a command that must say that it did its job.
func costOf(cmd *exec.Cmd, done string) (cost, error) {
	start := time.Now()
	out, err := output(cmd)
	elapsed := time.Since(start)
	if err == nil && !bytes.Contains(out, []byte(done)) {
		err = fmt.Errorf("it printed %.200q", out)
	}
	if err != nil {
		return cost{}, err
	}
	return cost{timeOf(elapsed), bytesOf(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10)}, nil
}
