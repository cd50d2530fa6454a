// Command sc reads the history that scd-recorder keeps, and puts files back.
package main

import (
	"os"
	"runtime/debug"

	"smartconfig/analyzer/internal/cli"
)

// heapGrowth is how far, in percent, the heap may grow between collections. A run
// is short, and a collection takes a core from it.
const heapGrowth = 300

func main() {
	debug.SetGCPercent(heapGrowth)
	os.Exit(cli.Main(os.Args[1:]))
}
