package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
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
		if err == nil {
			file.File = opened
		}
		return err
	})
}

func (f *failStopFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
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
	return f.attempt(func() error { return f.FS.Rename(old, name) })
}

func (f *failStopFS) MkdirAll(dir string, perm os.FileMode) error {
	return f.attempt(func() error { return f.FS.MkdirAll(dir, perm) })
}

// Lock has nothing to do: the lease already keeps other writers out.
func (f *failStopFS) Lock(string) (io.Closer, error) { return noLock{}, nil }

type noLock struct{}

func (noLock) Close() error { return nil }

// failStopFile has a nil File if it was opened after the failure.
type failStopFile struct {
	vfs.File
	fs *failStopFS
}

func (f *failStopFile) Write(data []byte) (int, error) {
	return len(data), f.fs.attempt(func() error {
		_, err := f.File.Write(data)
		return err
	})
}

func (f *failStopFile) Sync() error { return f.fs.attempt(func() error { return f.File.Sync() }) }

func (f *failStopFile) SyncData() error {
	return f.fs.attempt(func() error { return f.File.SyncData() })
}

// SyncTo and Preallocate tune a busy database. Here they would only cost calls and space.
func (f *failStopFile) SyncTo(int64) (fullSync bool, err error) { return false, nil }
func (f *failStopFile) Preallocate(int64, int64) error          { return nil }

func (f *failStopFile) Fd() uintptr { return vfs.InvalidFd }

func (f *failStopFile) Close() error {
	if f.File != nil {
		if err := f.File.Close(); err != nil {
			f.fs.fail(err)
		}
	}
	return nil
}
