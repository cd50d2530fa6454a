package torture

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"smartconfig/shared/systest"
)

var (
	full = flag.Bool("full", false, "run the full counts")
	seed = flag.Uint64("seed", 1, "decides what is done and where it is struck")

	binaries string // the directory of sc and scd-recorder
)

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "smartconfig-torture-"); err == nil {
		err = systest.Build(binaries, "analyzer/cmd/sc", "recorder/cmd/scd-recorder")
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(binaries)
	os.Exit(code)
}

func rounds(quick, all int) int {
	if *full {
		return all
	}
	return quick
}

// inRuns splits rounds into subtests of a few dozen, so that each starts from
// a small history and can be run again by itself.
func inRuns(t *testing.T, rounds int, run func(t *testing.T, random *rand.Rand, rounds int)) {
	t.Helper()
	const length = 50
	for n := 0; n*length < rounds && !t.Failed(); n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			run(t, rand.New(rand.NewPCG(*seed, uint64(n))), min(length, rounds-n*length))
		})
	}
}
