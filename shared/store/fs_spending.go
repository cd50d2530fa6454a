package store

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/reserve"
)

// writePiece is how much of a long file is written in one call.
const writePiece = 256 << 10

// spendingFS answers a full disk by spending the store's reserve. New files and directories
// are made from spares while those last, since another program may take an inode that is freed.
type spendingFS struct {
	vfs.FS
	pool *reserve.Pool
	home string
}

// spending returns the home as a prune, purge or repair writes to it.
func (h Home) spending() Home {
	if h.spent == nil {
		h.spent = h.pool()
	}
	return h
}

func (f spendingFS) retry(call func() error) error { return f.pool.RetryAt(f.home, call) }

func (f spendingFS) open(name string, category vfs.DiskWriteCategory, open func() (vfs.File, error)) (vfs.File, error) {
	file, err := open()
	if reserve.Full(err) && f.pool.Furnish(name, 0) {
		file, err = f.FS.OpenReadWrite(name, category)
	}
	if reserve.Full(err) {
		err = f.retry(func() (err error) {
			file, err = open()
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return &spendingFile{File: file, retry: f.retry}, nil
}

func (f spendingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := f.open(name, category, func() (vfs.File, error) { return f.FS.Create(name, category) })
	if err == nil && filepath.Ext(name) == ".sst" {
		file = &tableFile{file, bufio.NewWriterSize(file, writePiece)}
	}
	return file, err
}

func (f spendingFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, opts ...vfs.OpenOption) (vfs.File, error) {
	return f.open(name, category, func() (vfs.File, error) { return f.FS.OpenReadWrite(name, category, opts...) })
}

func (f spendingFS) MkdirAll(dir string, perm os.FileMode) error {
	mkdir := func() error { return f.FS.MkdirAll(dir, perm) }
	if err := mkdir(); !reserve.Full(err) {
		return err
	}
	f.pool.FurnishDir(dir)
	return f.retry(mkdir)
}

func (f spendingFS) Link(old, name string) error {
	return f.retry(func() error { return f.FS.Link(old, name) })
}

func (f spendingFS) Rename(old, name string) error {
	return f.retry(func() error { return f.FS.Rename(old, name) })
}

// spendingFile repeats writes but never a sync, which would not fail twice for the same lost bytes.
type spendingFile struct {
	vfs.File
	retry func(call func() error) error
}

func (f *spendingFile) Write(data []byte) (written int, err error) {
	err = f.retry(func() error {
		n, err := f.File.Write(data[written:])
		written += n
		return err
	})
	return written, err
}

// WriteAt goes in pieces, since package os does not say how much of a failed one was written.
func (f *spendingFile) WriteAt(data []byte, offset int64) (written int, err error) {
	for written < len(data) {
		next := data[written:min(written+writePiece, len(data))]
		err := f.retry(func() error {
			_, err := f.File.WriteAt(next, offset+int64(written))
			return err
		})
		if err != nil {
			return written, err
		}
		written += len(next)
	}
	return written, nil
}

// tableFile gathers the small writes in which Pebble makes a table. On a full disk, room
// would be freed for each of them, and each time another program might get it first.
type tableFile struct {
	vfs.File
	buffer *bufio.Writer
}

func (f *tableFile) Write(data []byte) (int, error) { return f.buffer.Write(data) }

func (f *tableFile) Sync() error     { return cmp.Or(f.buffer.Flush(), f.File.Sync()) }
func (f *tableFile) SyncData() error { return cmp.Or(f.buffer.Flush(), f.File.SyncData()) }
func (f *tableFile) Close() error    { return cmp.Or(f.buffer.Flush(), f.File.Close()) }

func (f *tableFile) SyncTo(length int64) (fullSync bool, err error) {
	if err := f.buffer.Flush(); err != nil {
		return false, err
	}
	return f.File.SyncTo(length)
}
