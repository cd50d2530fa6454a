// Package watch turns the kernel's events about a machine's scope into paths
// waiting in a settle.Queue. What it cannot account for path by path, it reports
// as a miss, which calls for a rescan.
//
// It watches directories only, by descriptor, and holds none of them open. It
// reads no file and never touches the store. Users' roots have an inotify
// instance of their own, read at a bounded cost, so that no user can crowd out
// the system's events. Each instance has an author.Tracker beside it.
package watch

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scan"
	"smartconfig/shared/sysroot"
)

// Config bounds what others can make the watcher spend.
type Config struct {
	// After reading users' events or the mount table, the watcher rests for Rest
	// plus RestFactor times as long as that took.
	Rest       time.Duration
	RestFactor int
	// ReadSize is how many bytes of events are read at once.
	ReadSize int
	// AuthorPatience is how long a change may wait for its writer to be identified.
	AuthorPatience time.Duration
}

// Cause is why changes may have been missed.
type Cause string

// The causes.
const (
	Overflow     Cause = "the kernel's event queue overflowed"
	Backlog      Cause = "too many paths were waiting"
	RootMoved    Cause = "a root came or went"
	MountChanged Cause = "a mount changed"
)

// Miss says that changes may have been missed.
type Miss struct {
	Cause Cause
	// User is set if only users' roots are concerned.
	User bool
}

// LostEvents tells a miss that is a shortcoming from one that is routine.
func (m Miss) LostEvents() bool { return m.Cause == Overflow || m.Cause == Backlog }

// Watcher watches one machine. It is safe for concurrent use.
type Watcher struct {
	config        Config
	scanner       *scan.Scanner
	queue         *settle.Queue
	system, users *lane
	mounts        *mountTable // nil without /proc
	plan          atomic.Pointer[plan]
	generation    atomic.Uint64 // see Renew

	news    chan struct{}
	closing latch
	running parallel.Group

	naming    parallel.Group // the goroutines that identify writers
	noAuthors atomic.Pointer[error]

	mu     sync.Mutex
	misses []Miss
}

// Start returns a watcher that feeds queue, and makes scanner put a watch on each
// directory that it enters. Nothing is watched until SetRules and Renew.
func Start(scanner *scan.Scanner, queue *settle.Queue, config Config) (*Watcher, error) {
	closing, err := newLatch()
	if err != nil {
		return nil, err
	}
	w := &Watcher{
		config: config, scanner: scanner, queue: queue,
		system: newLane(false, config.ReadSize), users: newLane(true, config.ReadSize),
		mounts: openMountTable(),
		news:   make(chan struct{}, 1), closing: closing,
	}
	scanner.Enter = w.enter
	for _, l := range w.lanes() {
		if l.instance != nil {
			w.trackAuthors(l)
			w.spawn(func() { w.follow(l) })
		}
	}
	if w.mounts != nil {
		w.spawn(w.followMounts)
	}
	return w, nil
}

// spawn runs a loop that lasts until Close. If it panics, so does Misses.
func (w *Watcher) spawn(loop func()) { w.running.GoThen(loop, w.notify) }

func (w *Watcher) lanes() []*lane { return []*lane{w.system, w.users} }

// Close drops every watch, as soon as nothing is being read. It does not wait
// for a look at /proc, which a user's process can hold up for good.
func (w *Watcher) Close() {
	w.closing.trip()
	w.running.Wait()
	go w.release()
}

func (w *Watcher) release() {
	w.naming.Wait()
	w.closing.close()
	for _, l := range w.lanes() {
		if l.authors != nil {
			l.authors.Close()
		}
		if l.instance != nil {
			l.instance.Close()
		}
	}
	if w.mounts != nil {
		unix.Close(w.mounts.fd)
	}
}

// News receives after a path was queued, a miss was found or a watch was refused.
func (w *Watcher) News() <-chan struct{} { return w.news }

func (w *Watcher) notify() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

// Misses returns the misses found since the last call.
func (w *Watcher) Misses() []Miss {
	w.running.Check()
	w.naming.Check()
	w.mu.Lock()
	defer w.mu.Unlock()
	misses := w.misses
	w.misses = nil
	return misses
}

func (w *Watcher) report(miss Miss) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.misses, miss) {
		w.misses = append(w.misses, miss)
		w.notify()
	}
}

// rest reports false if the watcher was closed meanwhile.
func (w *Watcher) rest(worked time.Duration) bool {
	return w.closing.sleep(w.config.Rest + time.Duration(w.config.RestFactor)*worked)
}

func (w *Watcher) enter(dir *sysroot.Dir) {
	if p := w.plan.Load(); p != nil {
		root, _ := p.rules.RootOf(dir.Path())
		// The mark goes first, so that no change is seen whose writer could not have been.
		l := w.laneOf(root.User)
		w.markForAuthors(l, dir)
		w.watch(l, dir, root.Path, contentEvents)
	}
}

func (w *Watcher) laneOf(user bool) *lane {
	if user {
		return w.users
	}
	return w.system
}

// Coverage says how much of the scope is watched.
type Coverage struct {
	// Watches counts the watched directories of each root that has any.
	Watches map[string]int
	// Refused are the directories that could not be watched, sorted, and Reason is why not.
	Refused []string
	Reason  error
}

// Coverage returns how much of the scope is watched now.
func (w *Watcher) Coverage() Coverage {
	coverage := Coverage{Watches: map[string]int{}}
	for _, l := range w.lanes() {
		l.tally(&coverage)
	}
	slices.Sort(coverage.Refused)
	coverage.Refused = slices.Compact(coverage.Refused)
	return coverage
}

// HasUnwatched reports whether any directory could not be watched.
func (w *Watcher) HasUnwatched() bool { return slices.ContainsFunc(w.lanes(), (*lane).hasUnwatched) }
