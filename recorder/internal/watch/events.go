package watch

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/inotify"
	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
)

const (
	// nameEvents tell of names that come and go. A directory's own IN_DELETE_SELF
	// would not do: it is sent only once no process has the directory open.
	nameEvents inotify.Mask = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	// contentEvents leave out opens and reads, and writes to files that have lost their name.
	contentEvents = nameEvents | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_EXCL_UNLINK
)

func (w *Watcher) follow(l *lane) {
	for w.closing.await(l.instance.Fd(), unix.POLLIN) {
		began := time.Now()
		w.read(l)
		if l.user && !w.rest(time.Since(began)) {
			return
		}
	}
}

// Drain returns once every event from before the call has been handled.
func (w *Watcher) Drain() {
	for _, l := range w.lanes() {
		if l.instance != nil {
			w.drain(l)
		}
	}
}

func (w *Watcher) drain(l *lane) {
	// Even with nothing queued, one read waits for events that are being handled.
	for left := l.instance.Queued(); ; {
		size := w.read(l)
		left -= size
		if size == 0 || left <= 0 {
			return
		}
	}
}

// batch is the events of one read. Directories are walked only at its end, so
// that one which comes and goes many times costs one walk.
type batch struct {
	*Watcher
	lane *lane
	plan *plan
	now  time.Time

	moved     trees // directories that came, went or may have become readable
	unmounted []string
}

// read handles one buffer of events, and returns their size.
func (w *Watcher) read(l *lane) int {
	l.reading.Lock()
	defer l.reading.Unlock()
	events, size := l.instance.Read(l.buffer)
	b := batch{Watcher: w, lane: l, plan: w.plan.Load(), now: time.Now(), moved: trees{}}
	for event := range events {
		b.handle(event)
	}
	b.walkMoved()
	w.remounted(b.plan, b.unmounted)
	return size
}

func (b *batch) handle(event inotify.Event) {
	switch {
	case event.Mask.Has(unix.IN_Q_OVERFLOW):
		b.report(Miss{Overflow, b.lane.user})
		if !b.lane.user {
			b.touchScopeFiles(trees{"/": true})
		}
	case event.Mask.Has(unix.IN_IGNORED):
		b.lane.forgetWatch(event.Watch)
	case event.Mask.Has(unix.IN_UNMOUNT):
		// The mount table shows nothing if the same disk is mounted again at once.
		for _, dir := range b.lane.pathsOf(event.Watch) {
			b.unmounted = append(b.unmounted, b.scanner.Machine.Root.HostPath(dir))
		}
	default:
		for _, path := range b.lane.pathsOf(event.Watch) {
			if event.Name != "" {
				path = entry.Join(path, event.Name)
			}
			b.handlePath(path, event.Mask)
		}
	}
}

func (b *batch) handlePath(path string, mask inotify.Mask) {
	root, inRoot := b.plan.rules.RootOf(path)
	ours := inRoot && root.User == b.lane.user
	isDir := mask.Has(unix.IN_ISDIR)
	// A link counts too: one may lead to a root, or stand in a root's place.
	isRoot := ours && root.Path == path
	leadsToRoot := isRoot || b.plan.ways[way{path, b.lane.user}]
	if mask.Has(nameEvents) && leadsToRoot {
		b.moved[path] = true
	}
	if !ours {
		return
	}
	if !b.plan.rules.Covers(path, isDir) && !machine.ShapesScope(path) {
		return
	}
	switch {
	case !isDir:
	case mask.Has(unix.IN_DELETE): // it was empty, so there is nothing to walk
		b.lane.forget(path)
	case mask.Has(nameEvents) || !b.lane.knows(path):
		b.moved[path] = true
	}
	b.touch(path, isDir && mask.Has(nameEvents), opOf(mask))
}

func opOf(mask inotify.Mask) settle.Op {
	switch {
	case mask.Has(unix.IN_CREATE):
		return settle.Created
	case mask.Has(unix.IN_MODIFY):
		return settle.Written
	case mask.Has(unix.IN_CLOSE_WRITE):
		return settle.Closed
	case mask.Has(unix.IN_MOVED_TO):
		return settle.Arrived
	case mask.Has(unix.IN_DELETE | unix.IN_MOVED_FROM):
		return settle.Removed
	}
	return settle.Retouched
}

func (b *batch) touch(path string, tree bool, op settle.Op) {
	subject := b.Subject(path)
	subject.Tree = tree
	if !b.queue.Touch(subject, op, b.now) {
		b.report(Miss{Backlog, subject.User})
	}
	b.notify()
}

// walkMoved watches what is in the moved directories now, and only then starts
// their wait. So each file in them is either quiet for the whole of that wait,
// or has events of its own.
func (b *batch) walkMoved() {
	if len(b.moved) == 0 {
		return
	}
	b.rewatch(slices.Collect(maps.Keys(b.moved)))
	b.now = time.Now()
	for path := range b.moved {
		if b.plan.rules.Covers(path, true) {
			b.touch(path, true, settle.Found)
		}
	}
	for _, root := range b.plan.roots {
		if b.moved.holds(root.Path) {
			b.touch(root.Path, true, settle.Found)
			if !root.User {
				b.report(Miss{Cause: RootMoved})
			}
		}
	}
	b.touchScopeFiles(b.moved)
}

// touchScopeFiles has the rules read again before anything else is recorded.
func (b *batch) touchScopeFiles(within trees) {
	for _, path := range machine.ScopeFiles() {
		if within.holds(path) {
			b.touch(path, false, settle.Found)
		}
	}
}
