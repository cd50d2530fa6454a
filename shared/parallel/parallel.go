// Package parallel spreads work on a slice over the machine's cores.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// maxWorkers keeps memory, which grows with each worker's buffers, the same
// on a large server as on a small one.
const maxWorkers = 4

// Workers returns how many goroutines should share work that keeps a core busy.
func Workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// Runs calls do for consecutive runs of items, from several goroutines, and
// returns the first error. Neighbours stay together, so sorted paths share
// their directories.
func Runs[T any](items []T, do func(run []T) error) error {
	return RunsOn(Workers(), items, do)
}

// RunsOn is Runs with a given number of goroutines, for work that mostly waits.
func RunsOn[T any](workers int, items []T, do func(run []T) error) error {
	// Several runs a worker even out items of unequal cost.
	length := min(max(len(items)/(8*workers), 1), 128)
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		running Group
	)
	work := func() {
		for failure.Load() == nil {
			end := int(next.Add(int64(length)))
			if end-length >= len(items) {
				return
			}
			if err := do(items[end-length : min(end, len(items))]); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	for range min(workers, len(items)) - 1 {
		running.Go(work)
	}
	work()
	running.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Each calls do for every item, from several goroutines, and returns the first error.
func Each[T any](items []T, do func(item *T) error) error {
	return Runs(items, func(run []T) error {
		for i := range run {
			if err := do(&run[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
