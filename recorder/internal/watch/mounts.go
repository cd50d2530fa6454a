package watch

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// mountTable follows the kernel's table of mounts.
type mountTable struct {
	fd    int // has POLLPRI after each change
	known map[mount]bool
}

type mount struct {
	id, point string
	device    uint64
}

// openMountTable returns nil if there is no table, and so no telling of mounts.
func openMountTable() *mountTable {
	fd, err := unix.Open(sysroot.MountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	t := &mountTable{fd: fd}
	t.changes()
	return t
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
		current[key] = true
		if !t.known[key] {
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
	for w.closing.await(w.mounts.fd, unix.POLLPRI) {
		began := time.Now()
		points := w.mounts.changes()
		if p := w.plan.Load(); p != nil {
			w.remounted(p, points)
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
			tops = append(tops, root.Path)
			onlyUsers = onlyUsers && root.User
		}
	}
	if len(tops) > 0 {
		w.rewatch(tops)
		w.report(Miss{MountChanged, onlyUsers})
	}
}
