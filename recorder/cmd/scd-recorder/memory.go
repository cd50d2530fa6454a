package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// idleGrowth is how much garbage may build up in an idle recorder, from events
// and mounts that turn out not to matter.
const idleGrowth = 2 << 20

// hibernate gives the heap back to the system, and stops the collection that
// the runtime would otherwise force every two minutes.
func hibernate() (resume func()) {
	runtime.GC() // a sync.Pool, such as that of the zstd coders, lets go only at the second
	debug.FreeOSMemory()
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(held)
	limit := debug.SetMemoryLimit(int64(held[0].Value.Uint64()-held[1].Value.Uint64()) + idleGrowth)
	percent := debug.SetGCPercent(-1)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}
