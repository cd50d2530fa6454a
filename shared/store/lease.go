package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"smartconfig/shared/durable"
)

const (
	// recorderFile is locked by the running recorder.
	recorderFile = "recorder"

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
	_ = durable.WhileLocked(courtesy, l.tryQueue)
	err = durable.WhileLocked(patience, func() error {
		err := durable.TryLock(held, durable.Exclusive)
		if err != nil {
			_ = durable.TryLock(queue, durable.Shared) // fails only while another process is in tryQueue
		}
		return err
	})
	if errors.Is(err, durable.ErrLocked) {
		err = fmt.Errorf("%w: %s is still writing to %s after %v", ErrBusy, holder(held), h.Dir, patience)
	} else if err != nil {
		err = fmt.Errorf("take the lease on %s: %w", h.Dir, err)
	}
	err = errors.Join(err, durable.Unlock(queue))
	if err != nil {
		l.release()
		return nil, err
	}
	signHolder(held)
	return l, nil
}

// tryQueue fails while anyone else waits for the lease.
func (l *lease) tryQueue() error {
	if err := durable.TryLock(l.queue, durable.Exclusive); err != nil {
		return err
	}
	return durable.Unlock(l.queue)
}

func (l *lease) release() {
	durable.Release(l.held)
	durable.Release(l.queue)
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
	if beforehand != nil && durable.TryLock(claim, durable.Shared) == nil {
		beforehand()
	}
	// RecorderRunning holds the lock for an instant.
	if err := durable.Lock(claim, durable.Exclusive, courtesy); err != nil {
		defer claim.Close()
		if errors.Is(err, durable.ErrLocked) {
			return nil, fmt.Errorf("already running on %s: %s", h.Dir, holder(claim))
		}
		return nil, fmt.Errorf("claim %s for the recorder: %w", h.Dir, err)
	}
	if file, err := os.OpenFile(claim.Name(), os.O_WRONLY, 0); err == nil {
		signHolder(file)
		file.Close()
	}
	return func() { durable.Release(claim) }, nil
}

// RecorderRunning reports whether a recorder has claimed the home.
func (h Home) RecorderRunning() bool {
	claim, err := os.Open(h.path(recorderFile))
	if err != nil {
		return false
	}
	defer durable.Release(claim)
	return errors.Is(durable.TryLock(claim, durable.Shared), durable.ErrLocked)
}
