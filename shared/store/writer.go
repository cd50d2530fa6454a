package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// longLog is the size of Pebble's log past which a writer turns it into a
// table before leaving, so that every reader need not replay it.
const longLog = 32 << 10

// LeaseOptions says how a writer behaves when it is short of time or space.
type LeaseOptions struct {
	// Patience is how long to wait for another writer.
	Patience time.Duration
	// UseReserve lets a repair release the ballast and use root's reserved blocks.
	UseReserve bool
}

// Writer holds the lease on a store. Its View is always current. Until its
// first commit it only reads, so a writer with nothing to add costs no sync.
type Writer struct {
	View
	options LeaseOptions
	lease   *lease
	disk    *failStopFS // nil until the index is open for writing
	logged  int         // bytes in Pebble's log
	broken  error       // why no further commit can be trusted
}

// Lease waits for the right to write, and creates the store if there is none.
// A store that is damaged or of a newer format is left as it is.
func (h Home) Lease(options LeaseOptions) (*Writer, error) {
	w := &Writer{View: View{home: h}, options: options}
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	if err := w.acquire(); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Writer) acquire() (err error) {
	if w.lease, err = w.home.takeLease(w.options.Patience); err != nil {
		return err
	}
	if err = w.open(); errors.Is(err, ErrNoStore) {
		if err = w.home.create(); err != nil {
			err = fmt.Errorf("create store: %w", err)
		} else {
			err = w.open()
		}
	}
	if err != nil {
		w.Close()
	}
	return err
}

// Close gives up the lease. It may be called more than once.
func (w *Writer) Close() {
	if w.disk != nil && w.db != nil && w.broken == nil && w.logged > longLog {
		_ = w.db.Flush() // only an economy: the log holds the same
	}
	w.View.Close()
	if w.lease != nil {
		w.lease.release()
	}
	w.lease, w.disk, w.logged = nil, nil, 0
}

// Wanted reports whether another writer is waiting for the lease.
func (w *Writer) Wanted() bool { return w.lease.tryQueue() != nil }

// GiveWay lets any waiting writer go first. What was read through the writer
// before may be out of date afterwards. If it fails, the writer is closed.
func (w *Writer) GiveWay() error {
	if !w.Wanted() {
		return nil
	}
	before, _, err := lastRules.Get(&w.View)
	w.Close()
	if err != nil {
		return err
	}
	if err := w.acquire(); err != nil {
		return err
	}
	// If the other writer brought new rules, they are the later ones.
	after, _, err := lastRules.Get(&w.View)
	if !after.Equal(before) {
		w.scope = nil
	}
	return err
}

// openForWriting reopens the index, and brings it up to the end of the packs.
func (w *Writer) openForWriting() error {
	if w.disk != nil {
		return nil
	}
	room, err := w.room()
	if err != nil {
		return err
	}
	w.disk = &failStopFS{FS: w.home.fs()}
	disk, home := w.disk, w.home
	options := pebbleOptions(disk, func(err error) { disk.fail(home.damaged(err)) })
	// A compaction that ran out of space would take our commit down with it.
	options.DisableAutomaticCompactions = room < 2*w.pinned.size()
	w.closeIndex()
	w.db, err = openPebble(w.home.path(indexDir), options)
	if err == nil {
		w.index = w.db
	}
	if failure := w.disk.failure(); failure != nil {
		return failure
	} else if err != nil {
		return w.home.damaged(err)
	}
	for _, c := range w.tail {
		if err := w.packs.Resync(c.extent); err != nil {
			return err
		}
		if err := w.updateIndex(c.index); err != nil {
			return err
		}
	}
	w.tail = nil
	if !w.options.UseReserve {
		w.home.keepBallast()
	}
	return nil
}

// updateIndex durably applies what fill puts in a batch.
func (w *Writer) updateIndex(fill func(*pebble.Batch) error) (err error) {
	defer catchFatal(&err)
	batch := w.db.NewBatch()
	defer batch.Close()
	if err := fill(batch); err != nil {
		return err
	}
	w.logged += batch.Len()
	if err := batch.Commit(pebble.Sync); err != nil {
		return err
	}
	return w.disk.failure()
}
