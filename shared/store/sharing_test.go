package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestWaitForTheLeaseTimesOutNamingItsHolder(t *testing.T) {
	h := storetest.Home(t)
	lease(t, h)
	_, err := h.Lease(store.LeaseOptions{Patience: 10 * time.Millisecond})
	if want := fmt.Sprintf("store.test (pid %d)", os.Getpid()); !errors.Is(err, store.ErrBusy) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestWriterGivesWayAndThenSeesWhatTheOtherWrote(t *testing.T) {
	h := storetest.Home(t)
	w := lease(t, h)
	if w.Wanted() {
		t.Error("wanted with nobody waiting")
	}
	done := make(chan error)
	go func() {
		_, err := storetest.TryRecord(h, store.Batch{}, file("/etc/a", "theirs"))
		done <- err
	}()
	systest.Eventually(t, "the other writer has had its turn", func() bool {
		systest.Must(t, w.GiveWay())
		return w.Last() == 1
	})
	systest.Must(t, <-done)
	if written, err := storetest.Append(w, store.Batch{}, file("/etc/a", "ours")); err != nil || written[0].What != entry.Changed {
		t.Errorf("got %v, %v", written, err)
	}
}

func TestOnlyOneRecorderClaimsAHome(t *testing.T) {
	h := storetest.Home(t)
	release, err := h.ClaimRecorder(nil)
	systest.Must(t, err)
	if _, err := h.ClaimRecorder(nil); err == nil || !strings.Contains(err.Error(), "already running") || !h.RecorderRunning() {
		t.Errorf("second claim: %v", err)
	}
	if release(); h.RecorderRunning() {
		t.Error("still running after its release")
	}
}

func TestOpenViewOutlivesCompactionsAndARewrite(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 5)
	v, pinned := storetest.Read(t, h), storetest.Files(t, h)
	versions(t, h, "/etc/b", 40)
	now := storetest.Files(t, h)
	for name := range pinned {
		if _, stays := now[name]; stays && strings.HasSuffix(name, ".sst") {
			t.Fatalf("%s was not compacted away, so this would prove nothing", name)
		}
	}
	drop(t, h, 1, 2, 3)
	got := collect(t, v.Entries(store.Always, store.OldestFirst))
	if content, err := v.Content(written[0]); len(got) != 5 || err != nil || string(content) != "/etc/a version 0\n" {
		t.Errorf("%d entries; the first has %q, %v", len(got), content, err)
	}
}

func TestReaderSeesTablesThatAreCompletedWhileItOpensTheIndex(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 3)
	tables, err := filepath.Glob(filepath.Join(h.Dir, "index", "*.sst"))
	if err != nil || len(tables) == 0 {
		t.Fatalf("tables %q, %v", tables, err)
	}
	whole, err := os.ReadFile(tables[0])
	systest.Must(t, err)
	systest.Must(t, os.Truncate(tables[0], 0))
	// This is the last moment at which a writer can complete a table that the manifest names.
	h.FS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpOpen && strings.Contains(op.Path, "MANIFEST") {
			return os.WriteFile(tables[0], whole, 0o600)
		}
		return nil
	}))
	storetest.Holds(t, h, written)
}

func TestReadersAreNeverBehindBusyWriters(t *testing.T) {
	h := storetest.Home(t)
	storetest.Record(t, h, file("/etc/counter", "1"))
	var (
		acknowledged     atomic.Uint64
		stop             atomic.Bool
		writers, readers sync.WaitGroup
	)
	for range 3 {
		writers.Go(func() {
			for range 30 {
				if err := count(h, &acknowledged); err != nil {
					t.Error(err)
				}
			}
		})
		readers.Go(func() {
			for !stop.Load() {
				if err := readCounter(h, entry.ID(acknowledged.Load())); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for range 4 {
		drop(t, h)
	}
	writers.Wait()
	stop.Store(true)
	readers.Wait()
	systest.Must(t, readCounter(h, 91))
	storetest.Sound(t, h)
}

// count records a file that holds the id of its own entry.
func count(h store.Home, acknowledged *atomic.Uint64) error {
	w, err := h.Lease(store.LeaseOptions{Patience: storetest.Patience})
	if err != nil {
		return err
	}
	defer w.Close()
	_, err = storetest.Append(w, store.Batch{}, file("/etc/counter", (w.Last()+1).String()))
	acknowledged.Store(uint64(w.Last()))
	return err
}

func readCounter(h store.Home, atLeast entry.ID) error {
	v, err := h.Read()
	if err != nil {
		return err
	}
	defer v.Close()
	e, err := v.At("/etc/counter", v.Last())
	if err != nil {
		return err
	}
	content, err := v.Content(e)
	if err == nil && (e.ID < atLeast || string(content) != strconv.Itoa(int(v.Last()))) {
		err = fmt.Errorf("read %q in entry %v of %v, after %v was acknowledged", content, e.ID, v.Last(), atLeast)
	}
	return err
}

func TestReadOnlyMountIsReadAndNeverWritten(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 3)
	before := storetest.Files(t, h)
	frozen := store.Home{Dir: t.TempDir()}
	systest.BindReadOnly(t, h.Dir, frozen.Dir)
	for _, home := range []store.Home{frozen, h} {
		storetest.Holds(t, home, written)
		storetest.Sound(t, home)
	}
	if _, err := frozen.Lease(store.LeaseOptions{}); err == nil || !strings.HasSuffix(err.Error(), "read-only file system") {
		t.Errorf("lease: %v", err)
	}
	sameFiles(t, before, storetest.Files(t, h))
}
