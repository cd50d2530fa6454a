package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// pebbleOptions suits an index that is opened for one small commit at a time:
// each opening leaves a tiny table, and those are merged sixteen at once.
// Corruption that Pebble meets in the background goes to report. A compaction that
// fails for another reason is merely tried again.
func pebbleOptions(filesystem vfs.FS, report func(error)) *pebble.Options {
	options := &pebble.Options{
		FS:                        filesystem,
		FormatMajorVersion:        pebble.FormatWALSyncChunks,
		Merger:                    &pebble.Merger{Name: "smartconfig.count", Merge: newCounter},
		Logger:                    quietLogger{},
		CacheSize:                 4 << 20,
		MemTableSize:              512 << 10,
		L0CompactionThreshold:     16,
		L0CompactionFileThreshold: 64,
		LBaseMaxBytes:             1 << 20,
		// A stalled write would hold the lease for ever if compaction cannot run.
		L0StopWritesThreshold:       math.MaxInt32,
		MemTableStopWritesThreshold: 4,
		DisableTableStats:           true,
		EventListener: &pebble.EventListener{
			DataCorruption: func(info pebble.DataCorruptionInfo) { report(info.Details) },
		},
	}
	options.Experimental.FileCacheShards = 1
	options.Levels[0].BlockSize = 16 << 10 // the other levels follow it
	return options
}

// fatal is the panic by which Pebble gives up.
type fatal struct{ error }

type quietLogger struct{}

func (quietLogger) Infof(string, ...any)  {}
func (quietLogger) Errorf(string, ...any) {}

// Fatalf must not return: Pebble would go on to report a failed commit as done.
func (quietLogger) Fatalf(format string, args ...any) {
	panic(fatal{fmt.Errorf(format, args...)})
}

// catchFatal, when deferred, turns Pebble's giving up into an error.
func catchFatal(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fatal:
		*err = cause.error
	default:
		panic(cause)
	}
}

func openPebble(dir string, options *pebble.Options) (db *pebble.DB, err error) {
	defer catchFatal(&err)
	return pebble.Open(dir, options)
}

// applyBatch commits what fill puts in a batch, closes that, and returns its size.
func applyBatch(batch *pebble.Batch, options *pebble.WriteOptions, fill func(*pebble.Batch) error) (size int, err error) {
	defer catchFatal(&err)
	defer batch.Close()
	if err := fill(batch); err != nil {
		return 0, err
	}
	size = batch.Len()
	return size, batch.Commit(options)
}

// counter is the merge operator that adds up uvarints.
type counter struct{ sum uint64 }

func newCounter(_, value []byte) (pebble.ValueMerger, error) {
	c := &counter{}
	return c, c.MergeNewer(value)
}

func (c *counter) MergeNewer(value []byte) error {
	n, size := binary.Uvarint(value)
	if size <= 0 {
		return errors.New("malformed count")
	}
	c.sum += n
	return nil
}

func (c *counter) MergeOlder(value []byte) error { return c.MergeNewer(value) }

func (c *counter) Finish(bool) ([]byte, io.Closer, error) {
	return binary.AppendUvarint(nil, c.sum), nil, nil
}
