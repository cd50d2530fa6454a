package author

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/fanotify"
	"smartconfig/shared/entry"
	"smartconfig/shared/proc"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// maxClaims bounds the paths whose writers are remembered. It is twice what may wait to be recorded.
const maxClaims = 20_000

// Tracker follows the writers in some directories. One goroutine calls Read, and
// only that one looks at /proc, where a process can keep its reader waiting.
// The other methods are safe for concurrent use.
type Tracker struct {
	group *fanotify.Group
	root  *sysroot.Root
	marks marks
	// matters picks the paths to remember, and flush is called when events were lost: see Open.
	matters func(path string, isDir bool) bool
	flush   func()

	census   census
	progress progress

	mu     sync.Mutex
	claims map[string]*claim
	lostAt time.Time // any change from before it may have had a writer that was missed
}

// progress is how far Read has got.
type progress struct {
	busy  atomic.Bool   // events may have left the queue and not be in the claims yet
	reads atomic.Uint64 // begun
	lull  atomic.Uint64 // the last of them that found the queue empty
	// stuck is the read that CatchUp last gave up on.
	stuck atomic.Uint64
}

// Open returns a tracker for the paths under root that matter, or why this
// kernel and these privileges allow none. flush must return only once every
// change so far has been noticed by the caller, and so dated.
func Open(root *sysroot.Root, matters func(path string, isDir bool) bool, flush func()) (*Tracker, error) {
	if err := proc.Check(); err != nil {
		return nil, err
	}
	group, err := fanotify.Open()
	if err != nil {
		return nil, err
	}
	return &Tracker{group: group, root: root, matters: matters, flush: flush}, nil
}

// Close ends the tracking. No other call may be under way.
func (t *Tracker) Close() { t.group.Close() }

// Fd returns the descriptor that is readable while there is something to Read.
func (t *Tracker) Fd() int { return t.group.Fd() }

// Read identifies the writers of some waiting events, and reports false if there were none.
func (t *Tracker) Read() bool {
	t.progress.busy.Store(true)
	defer t.progress.busy.Store(false)
	read := t.progress.reads.Add(1)
	if t.group.Read(t.handle) {
		return true
	}
	t.census.lulls++
	t.progress.lull.Store(read)
	return false
}

func (t *Tracker) handle(events []fanotify.Event) {
	lost := false
	for i, p := range t.census.identify(events) {
		event := &events[i]
		lost = lost || event.Mask.Has(unix.FAN_Q_OVERFLOW)
		if p != nil && isTemporaryOf(p.stat.Name, event.Name) && event.Mask.Has(unix.FAN_CREATE) {
			p.atWork = true
		}
		for _, path := range t.marks.pathsOf(event.Dir) {
			if event.Name != "." {
				path = entry.Join(path, event.Name)
			}
			if !t.matters(path, event.Mask.Has(unix.FAN_ONDIR)) {
				continue
			}
			if !t.claim(path, event.Mask, p) {
				lost = true
			}
		}
	}
	if lost {
		t.flush()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.lostAt = time.Now()
	}
}

// claim reports false if there is no room for the path.
func (t *Tracker) claim(path string, mask fanotify.Mask, p *process) bool {
	proven := p != nil && t.census.proves(p, mask, t.root.HostPath(path))
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.claims[path]
	if c == nil {
		if len(t.claims) == maxClaims {
			return false
		}
		if t.claims == nil {
			t.claims = map[string]*claim{}
		}
		c = &claim{first: now}
		t.claims[path] = c
	}
	c.last = now
	c.add(mask, p, proven)
	return true
}

// CatchUp reports whether every event from before the call has been handled, or
// is within patience. It does not wait twice for a Read that hangs.
func (t *Tracker) CatchUp(patience time.Duration) bool {
	p := &t.progress
	began := p.reads.Load()
	deadline := time.Now().Add(patience)
	behind := func() bool { return !t.group.Empty() || p.busy.Load() }
	for behind() && p.lull.Load() <= began {
		read := p.reads.Load()
		stillStuck := read == p.stuck.Load() && p.busy.Load()
		if stillStuck || !time.Now().Before(deadline) {
			p.stuck.Store(read)
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return true
}

// Edit is a difference between history and the disk, whose author is sought.
type Edit struct {
	Path          string
	Before, After entry.State
	// Noticed is when the caller first learnt of it.
	Noticed time.Time
}

// Judge says who made an edit, and who is known to have had any part in it. It is
// right only if CatchUp has succeeded since the path was read.
func (t *Tracker) Judge(edit Edit) (Verdict, []store.Actor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var above *claim
	for dir := range entry.Above(edit.Path) {
		if c := t.claims[dir]; c != nil && c.events.Has(arrivals|departures) {
			above = c
			break
		}
	}
	own := t.claims[edit.Path]
	var actors []store.Actor
	lost := edit.Noticed.Before(t.lostAt)
	for _, c := range []*claim{own, above} {
		if c != nil {
			actors = append(actors, c.actors...)
			lost = lost || c.first.Before(t.lostAt)
		}
	}
	if lost {
		return Verdict{}, actors
	}
	return judge(own, above, evidenceFor(edit.Before, edit.After)), actors
}

// Forget drops the writers of each path that is done with, given when it was last written.
func (t *Tracker) Forget(done func(path string, written time.Time) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.claims, func(path string, c *claim) bool { return done(path, c.last) })
	if len(t.claims) == 0 {
		t.claims = nil // a map keeps the memory of its largest burst
	}
}
