// Package settle decides when a changed path is read: soon after its writer is
// done, never in the middle if that can be helped, and always within a bound.
//
// It does no I/O and reads no clock.
package settle

import (
	"maps"
	"slices"
	"sync"
	"time"

	"smartconfig/recorder/internal/instant"
)

// Config holds the waits, each counted from a path's last event unless it says otherwise.
type Config struct {
	// Quick is for a file that was closed or renamed into place.
	Quick time.Duration
	// Slow is for a path that is open for writing, missing or new.
	Slow time.Duration
	// Longest bounds every wait, counted from the first event.
	Longest time.Duration
	// UserSpacing is the least time between two takes of users' paths.
	UserSpacing time.Duration
	// Backlog is how many paths may wait: so many of the system's, and so many of users'.
	Backlog int
}

// Queue holds the waiting paths. It is safe for concurrent use.
type Queue struct {
	config Config

	mu        sync.Mutex
	items     map[string]*Item
	gates     []*Item
	users     int       // how many of the items are users'
	userTurn  time.Time // when users' paths may next be taken
	notBefore time.Time // no item is due earlier; kept so that an event costs no search
}

// NewQueue returns an empty queue.
func NewQueue(config Config) *Queue { return &Queue{config: config} }

// Touch notes an event. It reports false if the path had to be turned away
// because too many are waiting.
func (q *Queue) Touch(subject Subject, op Op, now time.Time) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[subject.Path]
	if it == nil {
		if !subject.Gate && q.count(subject.User) >= q.config.Backlog {
			return false
		}
		it = q.insert(Item{Subject: subject})
	}
	it.Tree = it.Tree || subject.Tree
	it.apply(op, now)
	q.expect(it)
	return true
}

// PutBack returns an item to the queue, where it waits at least as long as a
// new path. Its bound still counts from its first event.
func (q *Queue) PutBack(item Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[item.Path]
	if it == nil {
		it = q.insert(item)
		it.slow = true
	}
	it.absorb(item)
	q.expect(it)
}

func (q *Queue) count(user bool) int {
	if user {
		return q.users
	}
	return len(q.items) - q.users
}

func (q *Queue) insert(item Item) *Item {
	if q.items == nil {
		q.items = map[string]*Item{}
	}
	q.items[item.Path] = &item
	if item.User {
		q.users++
	}
	if item.Gate {
		q.gates = append(q.gates, &item)
	}
	return &item
}

func (q *Queue) remove(it *Item) {
	delete(q.items, it.Path)
	if len(q.items) == 0 {
		q.items = nil // a map keeps the memory of its largest burst
	}
	if it.User {
		q.users--
	}
	if it.Gate {
		q.gates = slices.DeleteFunc(q.gates, func(gate *Item) bool { return gate == it })
	}
}

// expect keeps notBefore true after a change to an item. A gate moves every other item too.
func (q *Queue) expect(it *Item) {
	q.notBefore = instant.Earliest(q.notBefore, q.dueAt(it))
	if it.Gate || len(q.items) == 1 {
		q.notBefore = time.Time{}
	}
}

func (q *Queue) dueAt(it *Item) time.Time {
	due := it.settledAt(q.config)
	for _, gate := range q.gates {
		due = instant.Latest(due, instant.Earliest(gate.settledAt(q.config), gate.deadline(q.config)))
	}
	if it.User {
		due = instant.Latest(due, q.userTurn)
	}
	return instant.Earliest(due, it.deadline(q.config))
}

// Next returns when to look again. That is not after now only if a path is due.
func (q *Queue) Next(now time.Time) (next time.Time, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.notBefore.After(now) {
		q.notBefore = now.Add(q.config.Longest)
		for _, it := range q.items {
			q.notBefore = instant.Earliest(q.notBefore, q.dueAt(it))
		}
	}
	return q.notBefore, len(q.items) > 0
}

// Take removes and returns the items that are due.
func (q *Queue) Take(now time.Time) []Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	var due []*Item
	for _, it := range q.items {
		if !q.dueAt(it).After(now) {
			due = append(due, it)
		}
	}
	taken := make([]Item, len(due))
	for i, it := range due {
		q.remove(it)
		it.Calm = now.Sub(it.Last) >= q.config.Slow
		it.Final = !now.Before(it.deadline(q.config))
		it.Restless = now.Before(it.settledAt(q.config))
		taken[i] = *it
		if it.User {
			q.userTurn = now.Add(q.config.UserSpacing)
		}
	}
	q.notBefore = time.Time{}
	return taken
}

// TakeAll removes and returns every item, as final. Only one that is still open
// for writing counts as restless.
func (q *Queue) TakeAll() []Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	var taken []Item
	for _, it := range q.items {
		q.remove(it)
		it.Final = true
		it.Restless = it.writing
		taken = append(taken, *it)
	}
	return taken
}

// Paths returns the waiting paths, in no particular order.
func (q *Queue) Paths() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Keys(q.items))
}

// Has reports whether path is waiting.
func (q *Queue) Has(path string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.items[path] != nil
}

// HasTree reports whether path is waiting together with everything below it.
func (q *Queue) HasTree(path string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[path]
	return it != nil && it.Tree
}

// Gated reports whether a gate is waiting.
func (q *Queue) Gated() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.gates) > 0
}
