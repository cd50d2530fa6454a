package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"golang.org/x/sys/unix"

	"smartconfig/shared/parallel"
)

const (
	// busyGrowth is how far, in percent, the heap may grow between collections.
	busyGrowth = 40
	// idleGrowth is how many bytes of garbage may build up in an idle recorder,
	// from events and mounts that turn out not to matter.
	idleGrowth = 2 << 20
	// releaseTries bounds the collections spent on giving the heap back.
	releaseTries = 4
)

// limitMemory trades a little speed for memory. The runtime keeps caches for each
// core that it may use, so it is given no more than a scan can.
func limitMemory() {
	debug.SetGCPercent(busyGrowth)
	runtime.MemProfileRate = 0 // on only because Pebble links the profiler
	runtime.GOMAXPROCS(parallel.Workers())
	_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) // one huge page is half the idle heap
}

// hibernate gives memory back to the system, and stops the collection that the
// runtime would otherwise force every two minutes.
func hibernate() (resume func()) {
	runtime.GC() // a sync.Pool, such as that of the zstd coders, lets go only at the second
	for range releaseTries {
		// One call can miss memory that the runtime is busy with in the background.
		debug.FreeOSMemory()
		if memoryClass("heap/free") < idleGrowth/8 {
			break
		}
	}
	limit := debug.SetMemoryLimit(memoryClass("total") - memoryClass("heap/released") + idleGrowth)
	percent := debug.SetGCPercent(-1)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// memoryClass returns the bytes in one of the runtime's classes of memory.
func memoryClass(name string) int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/" + name + ":bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
