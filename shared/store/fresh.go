package store

import (
	"context"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// freshIndex is an index being built from nothing. It is thrown away unless it
// is finished, so it keeps no log and is sorted once, at the end.
type freshIndex struct {
	db   *pebble.DB
	disk *failStopFS
	tip  tip
}

func newFreshIndex(filesystem vfs.FS, dir string) (*freshIndex, error) {
	f := &freshIndex{disk: &failStopFS{FS: filesystem}}
	options := pebbleOptions(f.disk, f.disk.fail)
	options.DisableWAL = true
	options.DisableAutomaticCompactions = true
	options.MemTableSize = 8 << 20
	var err error
	f.db, err = openPebble(dir, options)
	if err != nil {
		return nil, f.disk.explain(err)
	}
	return f, nil
}

func (f *freshIndex) add(c *commit) error {
	f.tip = c.tip()
	return f.update(func(batch *pebble.Batch) error { return c.index(batch) })
}

func (f *freshIndex) update(fill func(*pebble.Batch) error) error {
	_, err := applyBatch(f.db.NewBatch(), pebble.NoSync, fill)
	return f.disk.explain(err)
}

// flush makes what was added durable.
func (f *freshIndex) flush() error { return f.disk.explain(f.db.Flush()) }

// compact is flush, leaving the index as small and as quick to read as it gets.
func (f *freshIndex) compact() error {
	if err := f.flush(); err != nil {
		return err
	}
	return f.disk.explain(f.db.Compact(context.Background(), []byte{0}, []byte{0xff}, false))
}

func (f *freshIndex) size() int64 { return f.db.Metrics().Total().TablesSize }

// close may be called more than once.
func (f *freshIndex) close() {
	if f.db != nil {
		f.db.Close()
		f.db = nil
	}
}
