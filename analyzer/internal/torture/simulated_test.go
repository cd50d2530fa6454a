package torture

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestSimulatedFaults(t *testing.T) {
	struck, length := map[string]int{}, map[string]int{}
	inRuns(t, rounds(100, 10_000), func(t *testing.T, random *rand.Rand, rounds int) {
		t.Helper()
		disk := storetest.NewDisk(t.TempDir(), random.Uint64())
		w := newWorld(t, random, t.TempDir(), disk.Home())
		unsynced := false
		for done := 0; done < rounds; {
			j, fault := w.nextJob(), storetest.Fault(random.IntN(int(storetest.Faults)))
			if unsynced {
				w.Home = disk.Synced().Home()
				j.synced, w.Home = w.readHistory(), disk.Home()
			}
			// With little room, a rewrite takes its other course, or is refused.
			if random.IntN(2) == 0 && j.toll != (upkeep.Toll{}) {
				disk.SetRoom(store.Headroom + 20_000 + random.Uint64N(120_000))
			}
			disk.Arm(fault, random.IntN(cmp.Or(length[j.name()], 500)))
			announced, err := j.run()
			operations := disk.Operations()
			if disk.Recover() {
				done++
				struck[j.name()]++
				struck[fault.String()]++
			} else if !errors.Is(err, store.ErrNoSpace) {
				systest.Must(t, err)
				length[j.name()] = max(length[j.name()]*3/4, operations)
			}
			if random.IntN(3) == 0 {
				disk.CutPower()
			}
			disk.SetRoom(1 << 40)
			w.Home = disk.Home()
			systest.Must(t, w.withView(func(v *store.View) error {
				if v.Unfinished() {
					struck["(old packs left to empty)"]++
				}
				return nil
			}))
			w.judge(j, announced, err == nil)
			unsynced = err != nil || unsynced && j.name() == "restore" // which may have had nothing to do
		}
	})
	t.Logf("struck: %v", struck)
}

func TestDiskThatFillsAndFreesUp(t *testing.T) {
	const size = 4 << 20
	outcomes := map[string]int{}
	inRuns(t, rounds(25, 1000), func(t *testing.T, random *rand.Rand, rounds int) {
		t.Helper()
		dir := t.TempDir()
		systest.Tmpfs(t, dir, size)
		w := newWorld(t, random, dir+"/root", store.Home{})
		for range rounds {
			j := w.nextJob()
			// It fills at some moment during the job, whatever checks for room that has made.
			var operations atomic.Int64
			fuse := random.Int64N(250)
			w.Home.FS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(errorfs.Op) error {
				if operations.Add(1) == fuse {
					w.Home.ReleaseBallast()
					_ = os.WriteFile(dir+"/filler", make([]byte, size), 0o600) // as much as fits
				}
				return nil
			}))
			announced, err := j.run()
			if w.Home.FS = nil; err != nil && !errors.Is(err, unix.ENOSPC) && !errors.Is(err, store.ErrNoSpace) && !strings.Contains(err.Error(), "no room") {
				t.Fatalf("%v: %v", j.args, err)
			}
			outcomes[fmt.Sprint("failed: ", err != nil)]++
			systest.Must(t, os.RemoveAll(dir+"/filler"))
			w.judge(j, announced, err == nil)
		}
	})
	t.Logf("jobs: %v", outcomes)
}
