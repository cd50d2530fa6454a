package torture

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// Readers and writers are goroutines, for the race detector to see. They share
// only the store's files and locks, as processes would.
func TestCrowd(t *testing.T) {
	const readers, writers = 8, 4
	w := newWorld(t, rand.New(rand.NewPCG(*seed, 0)), t.TempDir(), store.Home{})
	recorder := exec.Command(binaries+"/scd-recorder", "--root", w.root)
	var log bytes.Buffer
	recorder.Env, recorder.Stderr = []string{}, &log
	systest.Must(t, recorder.Start())

	var (
		counters              [writers]atomic.Int64 // the newest value that each has had acknowledged
		reads, writes, prunes atomic.Int64
		crowd                 sync.WaitGroup
	)
	deadline := time.Now().Add(time.Duration(rounds(2, 60)) * time.Second)
	repeat := func(count *atomic.Int64, work func() error) {
		crowd.Go(func() {
			for first := true; first || time.Now().Before(deadline) && !t.Failed(); first = false {
				if err := work(); err != nil {
					t.Error(err)
				}
				count.Add(1)
			}
		})
	}
	for i := range writers {
		repeat(&writes, func() error { return w.countUp(i, &counters[i]) })
	}
	for i := range readers {
		reader := w
		if i < writers {
			reader = w.dawdling()
		}
		repeat(&reads, func() error { return reader.readCounter(i%writers, counters[i%writers].Load()) })
	}
	repeat(&prunes, w.pruneByHalf)
	// New names, since the recorder rations one that keeps changing.
	edits := 0
	for ; edits == 0 || time.Now().Before(deadline) && !t.Failed(); edits++ {
		path := fmt.Sprint("/etc/edit", edits)
		systest.Write(t, w.root+path, path)
		systest.Eventually(t, "the recorder has "+path, func() bool { return w.recorded(path) })
	}
	crowd.Wait()
	if err := errors.Join(recorder.Process.Signal(unix.SIGTERM), recorder.Wait()); err != nil || troubled.Match(log.Bytes()) {
		t.Errorf("recorder: %v\n%s", err, &log)
	}
	w.readHistory()
	t.Logf("%d reads, %d writes, %d prunes and %d edits seen by the recorder", reads.Load(), writes.Load(), prunes.Load(), edits)
}

var troubled = regexp.MustCompile(`damaged|busy|cannot|error`)

// dawdling returns the world of a reader that pauses among its steps, so that a
// writer can get much done between any two.
func (w *world) dawdling() *world {
	slow, m := *w, *w.Machine
	m.Home.FS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(errorfs.Op) error {
		if rand.N(30) == 0 {
			time.Sleep(rand.N(3 * time.Millisecond))
		}
		return nil
	}))
	slow.Machine = &m
	return &slow
}

func counterPath(n int) string { return fmt.Sprint("/etc/counter", n) }

func (w *world) countUp(n int, acknowledged *atomic.Int64) error {
	next, staged := acknowledged.Load()+1, fmt.Sprint(w.root, "/staged", n)
	if err := errors.Join(os.WriteFile(staged, fmt.Append(nil, next), 0o644), os.Rename(staged, w.root+counterPath(n))); err != nil {
		return err
	}
	_, err := w.record(scan.Target{Path: counterPath(n)})
	acknowledged.Store(next)
	return err
}

func (w *world) readCounter(n int, atLeast int64) error {
	return w.withView(func(v *store.View) error {
		e, err := v.At(counterPath(n), v.Last())
		if err != nil || atLeast == 0 {
			return err
		}
		content, err := v.Content(e)
		if seen, _ := strconv.ParseInt(string(content), 10, 64); err == nil && seen < atLeast {
			err = fmt.Errorf("read %d after %d was acknowledged", seen, atLeast)
		}
		return err
	})
}

func (w *world) recorded(path string) (found bool) {
	systest.Must(w, w.withView(func(v *store.View) error {
		head, err := v.Head(path)
		found = head.Kind == entry.File
		return err
	}))
	return found
}

func (w *world) pruneByHalf() error {
	return w.withView(func(v *store.View) error {
		plan, err := upkeep.PlanPrune(v, upkeep.Bounds{MaxSize: v.Size() / 2, Protect: nothing}, nil)
		if err != nil {
			return err
		}
		return plan.Apply(options)
	})
}
