package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// A contender is one command in a race.
type contender struct {
	name    string
	dir     string       // holds all the files it works on
	prepare func() error // optional; before each run, untimed
	run     func() error
	check   func() error // after each run, untimed: did it do its job?
}

// printer returns a contender whose job is to print something.
func printer(name string, s site, run func() ([]byte, error), check func(stdout []byte) error) contender {
	var stdout []byte
	return contender{
		name: name,
		dir:  s.dir,
		run: func() (err error) {
			stdout, err = run()
			return err
		},
		check: func() error { return check(stdout) },
	}
}

// A cacheState says whether a contender's files are in memory when its clock starts.
type cacheState int

const (
	warm cacheState = iota
	cold
)

// race returns each contender's median time, by name. They take turns, and a different one leads
// each round, so that a spell of load on the machine falls on all alike.
func (b *bench) race(cache cacheState, contenders ...contender) (map[string]quantity, error) {
	times := make(map[string][]time.Duration)
	for round, start := 0, time.Now(); b.wantsRun(round, start); round++ {
		for i := range contenders {
			c := contenders[(round+i)%len(contenders)]
			elapsed, err := c.runOnce(cache)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			times[c.name] = append(times[c.name], elapsed)
		}
	}
	medians := make(map[string]quantity)
	for name, samples := range times {
		medians[name] = timeOf(percentile(samples, 50))
	}
	return medians, nil
}

// Unless -runs is given, quick work is repeated more often than slow work: its times are noisier,
// and repeating it is cheap.
const (
	minRuns   = 3
	maxRuns   = 25
	runBudget = 2 * time.Second
)

// wantsRun reports whether to go on, after that many runs since start. Their number is kept odd,
// so that one is in the middle.
func (b *bench) wantsRun(done int, start time.Time) bool {
	if b.runs > 0 {
		return done < b.runs
	}
	if done < minRuns || done%2 == 0 {
		return true
	}
	return done < maxRuns && time.Since(start) < runBudget
}

func (c contender) runOnce(cache cacheState) (time.Duration, error) {
	if c.prepare != nil {
		if err := c.prepare(); err != nil {
			return 0, fmt.Errorf("prepare: %w", err)
		}
	}
	if err := flush(c.dir); err != nil {
		return 0, err
	}
	if cache == cold {
		if err := evict(c.dir); err != nil {
			return 0, err
		}
	}
	runtime.GC() // now, rather than on a CPU that the contender wants

	start := time.Now()
	err := c.run()
	elapsed := time.Since(start)
	if err != nil {
		return 0, err
	}
	if err := c.check(); err != nil {
		return 0, fmt.Errorf("check: %w", err)
	}
	return elapsed, nil
}

// percentile uses the nearest rank, so that the answer is always a value that was measured.
func percentile(samples []time.Duration, p float64) time.Duration {
	rank := int(math.Ceil(p * float64(len(samples)) / 100))
	return slices.Sorted(slices.Values(samples))[rank-1]
}
