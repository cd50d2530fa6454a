package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func isTmpfs(dir string) (bool, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return false, fmt.Errorf("statfs %s: %w", dir, err)
	}
	return stat.Type == unix.TMPFS_MAGIC, nil
}

// flush writes out the dirty data on dir's filesystem. Without it, a tool that syncs would be
// charged for what the set-up, or a tool that does not sync, left behind.
func flush(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return os.NewSyscallError("syncfs", unix.Syncfs(int(file.Fd())))
}

// evict drops the content of the flushed files under dir from the page cache. Inodes and
// directories stay cached: dropping those takes privileges, and slows the whole machine.
func evict(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return os.NewSyscallError("fadvise", unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
	})
}

// storeSize returns the space that dir takes on disk, as du counts it. The reserve is left out:
// it is room kept for emergencies, and holds no history.
func storeSize(dir string) (quantity, error) {
	const blockSize = 512 // the unit of st_blocks, on every filesystem
	var size int64
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "ballast" {
			return err
		}
		if entry.Name() == "spares" {
			return fs.SkipDir
		}
		var stat unix.Stat_t
		err = unix.Lstat(name, &stat)
		size += stat.Blocks * blockSize
		return os.NewSyscallError("lstat", err)
	})
	return bytesOf(size), err
}
