package cli

import (
	"math"
	"runtime"
	"runtime/debug"
)

// These are all of sc's policies for the collector. A percentage is how far the
// heap may grow between collections.

// favourSpeed is how every command starts. A run is short, and a collection
// takes a core from it.
func favourSpeed() { debug.SetGCPercent(300) }

// spareMemoryForHistory is for work that all of a history may pass through, and
// that may have to run where memory is short.
func spareMemoryForHistory() { debug.SetGCPercent(40) }

// seedingGrowth is tight, since every path of a configuration is held at once.
const seedingGrowth = 25

// spareMemoryForSeeding is for reading or writing a whole configuration.
func spareMemoryForSeeding() {
	debug.SetGCPercent(seedingGrowth)
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 2)) // each worker has its own coders and buffers
}

// budgetMemoryForPlan collects only as memory nears what a plan of so many paths needs.
func budgetMemoryForPlan(paths int) {
	const least, perPath = 24 << 20, 1750
	debug.SetMemoryLimit(max(least, perPath*int64(paths)))
	debug.SetGCPercent(200)
}

// liftMemoryBudget is for a seed's abort, which needs more than the plan did, and
// must not crawl for want of it.
func liftMemoryBudget() {
	debug.SetGCPercent(seedingGrowth)
	debug.SetMemoryLimit(math.MaxInt64)
}
