package watch

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// mountTable waits for changes to the kernel's table of mounts. It uses bare
// descriptors: the runtime's poller would consume the table's one event.
type mountTable struct {
	table, stop int
	known       map[mount]bool
}

type mount struct {
	id, point string
	device    uint64
}

// openMountTable returns nil if there is no table, and so no telling of mounts.
func openMountTable() *mountTable {
	table, err := unix.Open(sysroot.MountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		unix.Close(table)
		return nil
	}
	t := &mountTable{table: table, stop: stop}
	t.changes()
	return t
}

// wait reports false once interrupt was called.
func (t *mountTable) wait() bool {
	fds := []unix.PollFd{{Fd: int32(t.table), Events: unix.POLLPRI}, {Fd: int32(t.stop), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds, -1); !errors.Is(err, unix.EINTR) {
			return fds[1].Revents == 0
		}
	}
}

func (t *mountTable) interrupt() { _, _ = unix.Write(t.stop, []byte{1, 0, 0, 0, 0, 0, 0, 1}) }

func (t *mountTable) close() {
	unix.Close(t.table)
	unix.Close(t.stop)
}

// changes returns the host paths at which something was mounted or unmounted since the last call.
func (t *mountTable) changes() (points []string) {
	mounts, err := sysroot.Mounts()
	if err != nil {
		return nil
	}
	current := make(map[mount]bool, len(mounts))
	for _, m := range mounts {
		key := mount{m.ID, m.Point, m.Device}
		if current[key] = true; !t.known[key] {
			points = append(points, m.Point)
		}
	}
	for key := range t.known {
		if !current[key] {
			points = append(points, key.point)
		}
	}
	t.known = current
	return points
}

func (w *Watcher) followMounts() {
	for w.mounts.wait() {
		began := time.Now()
		if points := w.mounts.changes(); w.plan.Load() != nil {
			w.remounted(w.plan.Load(), points)
		}
		if !w.rest(time.Since(began)) {
			return
		}
	}
}

// remounted watches anew each root at, above or below one of the host paths, so
// that edits are seen at once, and leaves what is there already to a rescan.
func (w *Watcher) remounted(p *plan, points []string) {
	if len(points) == 0 {
		return
	}
	var tops []string
	onlyUsers := true
	for _, root := range p.roots {
		if slices.ContainsFunc(points, func(point string) bool { return entry.Within(point, root.host) || entry.Within(root.host, point) }) {
			tops, onlyUsers = append(tops, root.Path), onlyUsers && root.User
		}
	}
	if len(tops) > 0 {
		w.rewatch(tops)
		w.report(Gap{MountChanged, onlyUsers})
	}
}
