package watch

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"smartconfig/recorder/internal/author"
	"smartconfig/recorder/internal/inotify"
	"smartconfig/shared/sysroot"
)

// lane is one inotify instance and the directories that it watches.
type lane struct {
	user     bool
	instance *inotify.Instance // nil if the kernel gave none
	authors  *author.Tracker   // likewise

	// reading is held while events are read and handled, which keeps them in order.
	reading sync.Mutex
	buffer  []byte

	mu      sync.Mutex
	dirs    map[string]watched
	paths   map[inotify.Watch][]string // several if links or mounts lead to one directory
	perRoot map[string]int
	refused map[string]uint64 // with the generation of the last try
	reason  error
}

type watched struct {
	watch      inotify.Watch
	root       string // empty for a directory that only leads to roots
	generation uint64
}

func newLane(user bool, readSize int) *lane {
	l := &lane{
		user: user, buffer: make([]byte, readSize),
		dirs: map[string]watched{}, paths: map[inotify.Watch][]string{},
		perRoot: map[string]int{}, refused: map[string]uint64{},
	}
	l.instance, l.reason = inotify.Open()
	return l
}

// watch puts a watch on dir, in place of any on an earlier directory at its path.
func (w *Watcher) watch(l *lane, dir *sysroot.Dir, root string, events inotify.Mask) {
	// The lock spans the system call, so that no event can come before its watch is known.
	l.mu.Lock()
	defer l.mu.Unlock()
	path := dir.Path()
	generation := w.generation.Load()
	watch, err := l.add(dir, events)
	if err != nil {
		l.unwatch(path)
		if !errors.Is(err, fs.ErrPermission) { // the scan reports what may not be read
			l.refused[path] = generation
			l.reason = err
			w.notify()
		}
		return
	}
	known, ok := l.dirs[path]
	sameRoot := root == "" || root == known.root
	if ok && known.watch == watch && sameRoot {
		known.generation = generation
		l.dirs[path] = known
		return
	}
	// Adding the path first keeps the watch alive if it is the one being replaced.
	l.paths[watch] = append(l.paths[watch], path)
	l.unwatch(path)
	l.dirs[path] = watched{watch, root, generation}
	l.perRoot[root]++
}

// add asks the kernel for a watch. The caller holds mu.
func (l *lane) add(dir *sysroot.Dir, events inotify.Mask) (inotify.Watch, error) {
	if l.instance == nil {
		return 0, l.reason
	}
	return l.instance.Add(dir.Handle(), events)
}

// drop forgets one directory. The caller holds mu.
func (l *lane) drop(path string) {
	l.unwatch(path)
	if l.authors != nil {
		l.authors.Leave(path)
	}
}

func (l *lane) unwatch(path string) {
	delete(l.refused, path)
	known, ok := l.dirs[path]
	if !ok {
		return
	}
	delete(l.dirs, path)
	l.perRoot[known.root]--
	if l.perRoot[known.root] == 0 {
		delete(l.perRoot, known.root)
	}
	paths := l.paths[known.watch]
	if len(paths) == 1 {
		delete(l.paths, known.watch)
		l.instance.Remove(known.watch)
		return
	}
	// pathsOf has handed out the old slice.
	i := slices.Index(paths, path)
	l.paths[known.watch] = slices.Concat(paths[:i], paths[i+1:])
}

func (l *lane) forget(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(path)
}

// forgetWatch forgets the directories of a watch that the kernel has dropped.
func (l *lane) forgetWatch(watch inotify.Watch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range l.paths[watch] {
		l.drop(path)
	}
}

// sweep forgets the directories in some trees that were last entered before a generation.
func (l *lane) sweep(within trees, generation uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for path, known := range l.dirs {
		if known.generation < generation && within.holds(path) {
			l.drop(path)
		}
	}
	maps.DeleteFunc(l.refused, func(path string, tried uint64) bool { return tried < generation && within.holds(path) })
}

func (l *lane) pathsOf(watch inotify.Watch) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.paths[watch]
}

// knows reports whether the directory at path was entered, watched or not.
func (l *lane) knows(path string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, watched := l.dirs[path]
	_, refused := l.refused[path]
	return watched || refused
}

func (l *lane) tally(coverage *Coverage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(coverage.Watches, l.perRoot)
	delete(coverage.Watches, "")
	if len(l.refused) > 0 {
		coverage.Refused = slices.AppendSeq(coverage.Refused, maps.Keys(l.refused))
		coverage.Reason = l.reason
	}
}

func (l *lane) hasUnwatched() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.refused) > 0
}
