package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// atEveryStep runs work on copies of a disk, with each fault at each of its
// operations in turn, and then check on what is left.
func atEveryStep(t *testing.T, start *storetest.Disk, stride int, work func(*storetest.Disk) error, check func(*testing.T, *storetest.Disk, error)) {
	t.Helper()
	for fault := range storetest.Faults {
		t.Run(fault.String(), func(t *testing.T) {
			step := int(fault) % stride
			defer func() { t.Logf("reached step %d", step) }()
			for struck := true; struck; step += stride {
				disk := start.Clone()
				disk.Arm(fault, step)
				err := work(disk)
				if struck = disk.Recover(); !struck {
					systest.Must(t, err)
				}
				if check(t, disk, err); t.Failed() {
					return
				}
			}
		})
	}
}

func TestNoFaultAtAnyStepLosesWhatWasAcknowledged(t *testing.T) {
	for _, earlier := range []int{0, 16} { // a new store, and one that is due for a compaction
		t.Run(fmt.Sprint(earlier, " commits before"), func(t *testing.T) {
			start := storetest.NewDisk(t.TempDir(), 1)
			history := versions(t, start.Home(), "/etc/a", earlier)
			var acknowledged []entry.Entry
			atEveryStep(t, start, 1+earlier/8, func(disk *storetest.Disk) error {
				written, err := storetest.TryRecord(disk.Home(), store.Batch{}, file("/etc/b", noise(9000)), file("/etc/c", "small"))
				acknowledged = slices.Concat(history, written)
				return err
			}, func(t *testing.T, disk *storetest.Disk, _ error) {
				t.Helper()
				next := storetest.Record(t, disk.Home(), file("/etc/d", "afterwards"))
				if added := int(next[0].ID) - 1 - earlier; added != 0 && added != 2 {
					t.Fatalf("the batch left %d of its 2 entries", added)
				}
				disk.CutPower()
				storetest.Holds(t, disk.Home(), append(next, acknowledged...))
				storetest.Sound(t, disk.Home())
			})
		})
	}
}

// noise returns text that compresses badly.
func noise(size int) string {
	var text strings.Builder
	for hash := entry.Sum(fmt.Append(nil, size)); text.Len() < size; hash = entry.Sum(hash[:]) {
		fmt.Fprintf(&text, "%x\n", hash)
	}
	return text.String()[:size]
}

func TestEntryThatAKilledWriterLeftIsMadeDurableBeforeAnotherReliesOnIt(t *testing.T) {
	start := storetest.NewDisk(t.TempDir(), 1)
	versions(t, start.Home(), "/etc/a", 1)
	record := func(disk *storetest.Disk) error {
		_, err := storetest.TryRecord(disk.Home(), store.Batch{}, file("/etc/a", "new"))
		return err
	}
	atEveryStep(t, start, 1, record, func(t *testing.T, disk *storetest.Disk, _ error) {
		t.Helper()
		systest.Must(t, record(disk))
		disk.CutPower()
		if head, err := storetest.Read(t, disk.Home()).Head("/etc/a"); err != nil || head.ID != 2 {
			t.Fatalf("head: %+v, %v", head, err)
		}
	})
}

func TestLostEndOfPebblesLogIsShownToReadersAndReplayedByWriters(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 2)
	w := lease(t, h)
	for i := range 3 {
		more, err := storetest.Append(w, store.Batch{}, file("/etc/b", fmt.Sprint(i)))
		systest.Must(t, err)
		written = append(written, more...)
	}
	w.Close()
	logs, _ := filepath.Glob(h.Dir + "/index/*.log")
	systest.Must(t, os.Truncate(logs[len(logs)-1], 100))

	storetest.Holds(t, h, written)
	written = append(written, versions(t, h, "/etc/c", 1)...)
	storetest.Holds(t, h, written)
	storetest.Sound(t, h)
}

func TestFullDiskIsRefusedWholeAndTheBallastLetsARepairThrough(t *testing.T) {
	dir := t.TempDir()
	systest.Tmpfs(t, dir, 8<<20)
	h := store.Home{Dir: dir + "/home"}
	w := lease(t, h)
	written, err := storetest.Append(w, store.Batch{}, file("/etc/a", "before"))
	systest.Must(t, err)
	systest.Shell(t, dir, "cat /dev/zero >filler || true")

	if _, err := storetest.Append(w, store.Batch{}, file("/etc/a", "during")); !errors.Is(err, store.ErrNoSpace) {
		t.Fatalf("on a full disk: %v", err)
	}
	w.Close()
	storetest.Holds(t, h, written)
	storetest.Holds(t, h, append(written, storetest.Record(t, h, file("/etc/a", "from the reserve"))...))
	storetest.Sound(t, h)
}
