// Package durable replaces files so that a crash cannot leave half of one, and
// lets processes take turns through locks that a crash cannot leave held.
//
// A file is written under another name, synced and renamed, and then its
// directory is synced. After a crash the name has its old content or its new
// content, and after a call that succeeded it has the new.
//
// This is for SmartConfig's own files, by host path. The files of the machine
// that it looks after are written through package sysroot.
package durable

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// File is an open file or directory of a Disk.
type File interface {
	io.WriteCloser
	Sync() error
}

// Disk is the seam through which tests fail and crash a write. Its errors name
// their operation and path, so this package returns them as they are.
type Disk interface {
	// Create makes or empties a file that only its owner can read.
	Create(path string) (File, error)
	OpenDir(path string) (File, error)
	Rename(from, to string) error
	Remove(path string) error
}

// hostDisk is the real filesystem.
type hostDisk struct{}

func (hostDisk) Create(path string) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
}

func (hostDisk) OpenDir(path string) (File, error) { return os.Open(path) }

func (hostDisk) Rename(from, to string) error { return os.Rename(from, to) }

func (hostDisk) Remove(path string) error { return os.Remove(path) }

// WriteFile gives a path its content, all or nothing, readable only by its owner.
// It writes to staged first, which must be a path in the same directory that
// nobody else is using. If it fails, it removes staged.
func WriteFile(path, staged string, data []byte) error {
	return WriteFileOn(hostDisk{}, path, staged, data)
}

// WriteFileOn is WriteFile on any Disk.
func WriteFileOn(disk Disk, path, staged string, data []byte) (err error) {
	file, err := disk.Create(staged)
	if err != nil {
		return err
	}
	defer func() {
		file.Close() // the sync has already reported any write that failed
		if err != nil {
			_ = disk.Remove(staged) // the next write empties one that stays
		}
	}()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return install(context.Background(), disk, file, staged, path)
}

// Install moves a file that the caller has written to its final path, in the
// same directory. If ctx ends during the sync, which may be long, the path is left
// as it was. The caller closes the file, and removes it after a failure.
func Install(ctx context.Context, staged *os.File, path string) error {
	return install(ctx, hostDisk{}, staged, staged.Name(), path)
}

func install(ctx context.Context, disk Disk, file File, staged, path string) error {
	if err := file.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := disk.Rename(staged, path); err != nil {
		return err
	}
	return SyncDirOn(disk, filepath.Dir(path))
}

// SyncDir makes the names in a directory durable.
func SyncDir(path string) error { return SyncDirOn(hostDisk{}, path) }

// SyncDirOn is SyncDir on any Disk.
func SyncDirOn(disk Disk, path string) error {
	dir, err := disk.OpenDir(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	if errors.Is(err, unix.EINVAL) {
		// The filesystem has nothing of a directory to sync. squashfs and some
		// network filesystems answer so.
		return nil
	}
	return err
}
