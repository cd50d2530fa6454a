package durable

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// LockMode says whether others may hold a lock at the same time.
type LockMode int

// The modes. The locks are those of flock(2): they need no writable disk, belong
// to an open file, and end with the process at the latest.
const (
	Shared    LockMode = unix.LOCK_SH
	Exclusive LockMode = unix.LOCK_EX
)

// ErrLocked says that another open file holds the lock.
const ErrLocked = unix.EWOULDBLOCK

// lockPoll is how often a lock is tried, since flock has no timeout of its own.
const lockPoll = time.Millisecond

// TryLock locks a file or directory, or fails at once with ErrLocked.
func TryLock(file *os.File, mode LockMode) error {
	return os.NewSyscallError("flock", unix.Flock(int(file.Fd()), int(mode)|unix.LOCK_NB))
}

// Lock locks a file or directory, or fails with ErrLocked when patience runs out.
func Lock(file *os.File, mode LockMode, patience time.Duration) error {
	return WhileLocked(patience, func() error { return TryLock(file, mode) })
}

// WhileLocked repeats try for as long as it fails with ErrLocked and patience lasts.
func WhileLocked(patience time.Duration, try func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := try()
		if !errors.Is(err, ErrLocked) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(lockPoll)
	}
}

// Unlock gives up a file's lock, if it has one.
func Unlock(file *os.File) error {
	return os.NewSyscallError("flock", unix.Flock(int(file.Fd()), unix.LOCK_UN))
}

// Release unlocks a file and closes it. Closing alone is not enough, because a
// child process that is just being started shares the descriptor, and so the lock.
func Release(file *os.File) {
	_ = Unlock(file)
	file.Close()
}

// LockDir takes an exclusive lock on a directory, or fails with ErrLocked when
// patience runs out.
func LockDir(path string, patience time.Duration) (release func(), err error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := Lock(dir, Exclusive, patience); err != nil {
		dir.Close()
		return nil, err
	}
	return func() { Release(dir) }, nil
}
