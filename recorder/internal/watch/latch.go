package watch

import (
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// latch ends every wait on it, for good, once it is tripped.
//
// Waits are poll(2) calls rather than the runtime's. Its poller would wake for
// each event of a flood even while nobody is reading, and would consume the
// mount table's one notice of a change.
type latch struct{ fd int }

func newLatch() (latch, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	return latch{fd}, os.NewSyscallError("eventfd", err)
}

func (l latch) trip() { _, _ = unix.Write(l.fd, binary.NativeEndian.AppendUint64(nil, 1)) }

func (l latch) close() { unix.Close(l.fd) }

// await waits for events on a descriptor. It reports false if the latch was tripped.
func (l latch) await(fd int, events int16) bool {
	return l.poll(nil, unix.PollFd{Fd: int32(fd), Events: events})
}

// sleep reports false if the latch was tripped.
func (l latch) sleep(d time.Duration) bool { return l.poll(new(unix.NsecToTimespec(d.Nanoseconds()))) }

// poll relies on the system call to leave the time that remains in timeout.
func (l latch) poll(timeout *unix.Timespec, fds ...unix.PollFd) bool {
	fds = append(fds, unix.PollFd{Fd: int32(l.fd), Events: unix.POLLIN})
	for {
		if _, err := unix.Ppoll(fds, timeout, nil); !errors.Is(err, unix.EINTR) {
			return fds[len(fds)-1].Revents == 0
		}
	}
}
