package author

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// Hurry gives the calling goroutine a thread that runs as soon as it is woken,
// as far as the system allows. The recorder's own low priority would let a
// writer such as mv finish first, on a machine that is busy or has one core.
func Hurry() {
	const (
		nice = -15
		// Since Linux 6.12 a thread that asks for a short slice goes ahead of the running one.
		slice = 500 * time.Microsecond
	)
	runtime.LockOSThread()
	present, err := unix.SchedGetAttr(0, 0)
	if err != nil {
		return
	}
	for _, nice := range []int32{min(nice, present.Nice), present.Nice} {
		wanted := unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: nice, Runtime: uint64(slice)}
		if unix.SchedSetAttr(0, &wanted, 0) == nil {
			return
		}
	}
}
