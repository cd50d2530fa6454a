package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// recorderFile is locked by the running recorder.
	recorderFile = "recorder"

	lockPoll = time.Millisecond
	// courtesy is how long a new claimant stands back for those already waiting.
	// It is bounded because one of them may be frozen.
	courtesy = 50 * time.Millisecond
	// holderSize is the fixed length of a holder's name, so that writing it over
	// the last one needs no free space.
	holderSize = 64
)

// lease is the right to write: an exclusive flock on one file. Those who wait
// for it hold a shared flock on another, which is how the holder knows.
type lease struct{ held, queue *os.File }

func (h Home) takeLease(patience time.Duration) (*lease, error) {
	held, err := h.openPrivate(leaseFile, os.O_RDWR)
	if err != nil {
		return nil, h.failed("write", err)
	}
	queue, err := h.openPrivate(queueFile, os.O_RDWR)
	if err != nil {
		held.Close()
		return nil, h.failed("write", err)
	}
	l := &lease{held, queue}
	_ = poll(courtesy, func() error { return l.tryQueue() })
	err = poll(patience, func() error {
		err := flock(held, unix.LOCK_EX)
		if err != nil {
			_ = flock(queue, unix.LOCK_SH) // fails only for the instant of another's look
		}
		return err
	})
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = fmt.Errorf("%w: %s is still writing to %s after %v", ErrBusy, holder(held), h.Dir, patience)
	}
	if err = errors.Join(err, flock(queue, unix.LOCK_UN)); err != nil {
		l.release()
		return nil, err
	}
	signHolder(held)
	return l, nil
}

// tryQueue fails while anyone else waits for the lease.
func (l *lease) tryQueue() error {
	if err := flock(l.queue, unix.LOCK_EX); err != nil {
		return err
	}
	return flock(l.queue, unix.LOCK_UN)
}

func (l *lease) release() {
	unlock(l.held)
	unlock(l.queue)
}

// unlock unlocks before it closes, since a child process that is just being
// started shares the descriptor.
func unlock(file *os.File) {
	_ = flock(file, unix.LOCK_UN)
	file.Close()
}

func flock(file *os.File, how int) error {
	return os.NewSyscallError("flock", unix.Flock(int(file.Fd()), how|unix.LOCK_NB))
}

// poll repeats try while it finds a lock taken. flock has no timeout of its own.
func poll(patience time.Duration, try func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(lockPoll) {
		if err := try(); !errors.Is(err, unix.EWOULDBLOCK) || time.Now().After(deadline) {
			return err
		}
	}
}

// LockDir takes an exclusive flock on a directory, or fails with unix.EWOULDBLOCK.
func LockDir(path string, patience time.Duration) (release func(), err error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := poll(patience, func() error { return flock(dir, unix.LOCK_EX) }); err != nil {
		dir.Close()
		return nil, err
	}
	return func() { unlock(dir) }, nil
}

// signHolder is for messages only, so a full disk may leave it undone.
func signHolder(file *os.File) {
	name := fmt.Sprintf("%.32s (pid %d)", filepath.Base(os.Args[0]), os.Getpid())
	_, _ = file.WriteAt(fmt.Appendf(nil, "%-*s\n", holderSize-1, name), 0)
}

func holder(file *os.File) string {
	var name [holderSize]byte
	if n, _ := file.ReadAt(name[:], 0); n > 0 {
		return strings.TrimSpace(string(name[:n]))
	}
	return "another process"
}

// ClaimRecorder makes this process the home's one recorder until release is
// called. The claim keeps nothing open for writing, so the disk can still be
// remounted read-only. It calls beforehand, unless nil, while no recorder is
// running and none can start.
func (h Home) ClaimRecorder(beforehand func()) (release func(), err error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	claim, err := h.openPrivate(recorderFile, os.O_RDONLY)
	if err != nil {
		return nil, h.failed("write", err)
	}
	if beforehand != nil && flock(claim, unix.LOCK_SH) == nil {
		beforehand()
	}
	// RecorderRunning holds the lock for an instant.
	if err = poll(courtesy, func() error { return flock(claim, unix.LOCK_EX) }); err != nil {
		defer claim.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = fmt.Errorf("already running on %s: %s", h.Dir, holder(claim))
		}
		return nil, err
	}
	if file, err := os.OpenFile(claim.Name(), os.O_WRONLY, 0); err == nil {
		signHolder(file)
		file.Close()
	}
	return func() { unlock(claim) }, nil
}

// RecorderRunning reports whether a recorder has claimed the home.
func (h Home) RecorderRunning() bool {
	claim, err := os.Open(h.path(recorderFile))
	if err != nil {
		return false
	}
	defer unlock(claim)
	return errors.Is(flock(claim, unix.LOCK_SH), unix.EWOULDBLOCK)
}
