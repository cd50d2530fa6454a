package store

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/objects"
)

// failStopFS shields a writing Pebble from write errors, which it answers with
// a panic, often on a goroutine of its own. From the first error on, every
// write is dropped and reported as done. That leaves on disk exactly what a
// crash at that moment would, which Pebble recovers from. The owner must ask
// failure before it believes that anything was written.
type failStopFS struct {
	vfs.FS
	first atomic.Pointer[error]
}

func (f *failStopFS) fail(err error) { f.first.CompareAndSwap(nil, &err) }

func (f *failStopFS) failure() error {
	if err := f.first.Load(); err != nil {
		return *err
	}
	return nil
}

// explain returns the failure, if there was one, in place of whatever came of it.
func (f *failStopFS) explain(err error) error { return cmp.Or(f.failure(), err) }

// attempt runs a write unless an earlier one failed.
func (f *failStopFS) attempt(write func() error) error {
	if f.failure() == nil {
		if err := write(); err != nil {
			f.fail(err)
		}
	}
	return nil
}

func (f *failStopFS) open(open func() (vfs.File, error)) (vfs.File, error) {
	file := &failStopFile{fs: f}
	return file, f.attempt(func() error {
		opened, err := open()
		if err != nil {
			return err
		}
		file.File = opened
		return nil
	})
}

// isOptions knows the name under which Pebble writes down its options each time
// it is opened. That file is dropped: it costs a sync, it is the only one without
// a checksum, and the options are fixed by the store's format.
func isOptions(name string) bool { return strings.HasSuffix(name, ".dbtmp") }

func (f *failStopFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if isOptions(name) {
		return &failStopFile{fs: f}, nil
	}
	// Pebble syncs the names of a new manifest and of its marker together, which
	// would let a power cut keep the marker alone.
	if strings.HasPrefix(f.PathBase(name), "marker.manifest.") {
		_ = f.attempt(func() error { return objects.SyncDir(f.FS, f.PathDir(name)) })
	}
	return f.open(func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *failStopFS) OpenDir(name string) (vfs.File, error) {
	return f.open(func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

// ReuseForWrite never reuses a log: a reader may still hold it open, and its
// old bytes would outlive a purge.
func (f *failStopFS) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := f.Remove(old); err != nil {
		return nil, err
	}
	return f.Create(name, category)
}

func (f *failStopFS) Remove(name string) error {
	return f.attempt(func() error {
		if err := f.FS.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func (f *failStopFS) Rename(old, name string) error {
	if isOptions(old) {
		return nil
	}
	return f.attempt(func() error { return f.FS.Rename(old, name) })
}

func (f *failStopFS) MkdirAll(dir string, perm os.FileMode) error {
	return f.attempt(func() error { return f.FS.MkdirAll(dir, perm) })
}

// List is shielded too. If its last listing fails, Pebble's Open frees what a
// compaction that it has already started is using.
func (f *failStopFS) List(dir string) ([]string, error) {
	names, err := f.FS.List(dir)
	if err != nil {
		f.fail(err)
	}
	return names, nil
}

// Lock has nothing to do: the lease already keeps other writers out.
func (f *failStopFS) Lock(string) (io.Closer, error) { return noLock{}, nil }

type noLock struct{}

func (noLock) Close() error { return nil }

// failStopFile has a nil File if nothing of it is to reach the disk.
type failStopFile struct {
	vfs.File
	fs *failStopFS
}

func (f *failStopFile) attempt(write func(vfs.File) error) error {
	if f.File == nil {
		return nil
	}
	return f.fs.attempt(func() error { return write(f.File) })
}

func (f *failStopFile) Write(data []byte) (int, error) {
	return len(data), f.attempt(func(file vfs.File) error {
		_, err := file.Write(data)
		return err
	})
}

func (f *failStopFile) Sync() error     { return f.attempt(vfs.File.Sync) }
func (f *failStopFile) SyncData() error { return f.attempt(vfs.File.SyncData) }

// SyncTo and Preallocate tune a busy database. Here they would only cost calls and space.
func (f *failStopFile) SyncTo(int64) (fullSync bool, err error) { return false, nil }
func (f *failStopFile) Preallocate(int64, int64) error          { return nil }

// Stat is asked only of a log that Pebble thinks it has reused, and panics if it fails.
func (f *failStopFile) Stat() (vfs.FileInfo, error) { return vfs.NewMemFile(nil).Stat() }

func (f *failStopFile) Fd() uintptr { return vfs.InvalidFd }

func (f *failStopFile) Close() error {
	if f.File != nil {
		if err := f.File.Close(); err != nil {
			f.fs.fail(err)
		}
	}
	return nil
}
