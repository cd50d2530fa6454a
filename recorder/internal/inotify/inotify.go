// Package inotify is a thin layer over inotify(7). No call blocks, so that any
// goroutine can empty the kernel's queue; waiting is left to the caller.
package inotify

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// Watch identifies a watched inode within its instance.
type Watch int32

// Mask is a set of unix.IN_* bits.
type Mask uint32

// Has reports whether any of the bits is set.
func (m Mask) Has(bits Mask) bool { return m&bits != 0 }

// Event is one event. Its Name is empty if it is about the watched directory itself.
type Event struct {
	Watch Watch
	Mask  Mask
	Name  string
}

// ErrLimit stands for the kernel's ENOSPC, which has nothing to do with disks.
var ErrLimit = errors.New("out of inotify watches (fs.inotify.max_user_watches)")

// Instance is one queue of events. It is safe for concurrent use.
type Instance struct{ fd int }

// Open returns a new instance.
func Open() (*Instance, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if errors.Is(err, unix.EMFILE) {
		return nil, errors.New("out of inotify instances (fs.inotify.max_user_instances)")
	}
	if err != nil {
		return nil, os.NewSyscallError("inotify_init1", err)
	}
	return &Instance{fd}, nil
}

// Close drops every watch. No other call may be under way.
func (in *Instance) Close() { unix.Close(in.fd) }

// Fd returns the descriptor that is readable while there are events.
func (in *Instance) Fd() int { return in.fd }

// Add watches a directory for the events in mask, besides any it is watched for
// already. Two paths to one inode get the same Watch.
func (in *Instance) Add(dir string, mask Mask) (Watch, error) {
	wd, err := unix.InotifyAddWatch(in.fd, dir, uint32(mask)|unix.IN_ONLYDIR|unix.IN_MASK_ADD)
	if errors.Is(err, unix.ENOSPC) {
		return 0, ErrLimit
	}
	return Watch(wd), os.NewSyscallError("inotify_add_watch", err)
}

// Remove drops a watch, unless the kernel has done so already.
func (in *Instance) Remove(watch Watch) { _, _ = unix.InotifyRmWatch(in.fd, uint32(watch)) }

// Queued returns the number of bytes that the waiting events take.
func (in *Instance) Queued() int {
	// TIOCINQ is Linux's other name for FIONREAD.
	size, _ := unix.IoctlGetInt(in.fd, unix.TIOCINQ)
	return size
}

// Read takes as many waiting events as fit in buffer, without blocking, and
// returns their size too. The buffer must have room for one with the longest name.
func (in *Instance) Read(buffer []byte) (events iter.Seq[Event], size int) {
	// Given such a buffer, a read fails only if the queue is empty.
	size, _ = unix.Read(in.fd, buffer)
	size = max(size, 0)
	return func(yield func(Event) bool) {
		for rest := buffer[:size]; len(rest) > 0; {
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(rest[12:]))
			event := Event{
				Watch: Watch(binary.NativeEndian.Uint32(rest)),
				Mask:  Mask(binary.NativeEndian.Uint32(rest[4:])),
				Name:  string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")),
			}
			rest = rest[end:]
			if !yield(event) {
				return
			}
		}
	}, size
}
