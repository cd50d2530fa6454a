package settle

import (
	"cmp"
	"time"

	"smartconfig/recorder/internal/instant"
	"smartconfig/shared/entry"
)

// Op is what happened to a path.
type Op uint8

// The operations.
const (
	Created   Op = iota
	Written      // and so is open for writing
	Closed       // after writing
	Arrived      // by a rename
	Removed      // or renamed away
	Retouched    // its metadata changed
	Found        // by a listing, so nothing is known of its writer
)

// Subject is a path and how it is to be treated.
type Subject struct {
	Path string
	// Tree is set if everything below the path may have changed with it.
	Tree bool
	// User is set if someone without privileges can change the path at will.
	User bool
	// Gate is set if the path decides what else is recorded. Until it has
	// settled, every other path waits too, and it is given the longest wait to be closed.
	Gate bool
}

// Item is a path that is waiting to be read.
type Item struct {
	Subject
	// Note labels the entry that the item leads to.
	Note entry.Note
	// First and Last are the times of its earliest and latest event.
	First, Last time.Time

	// Take sets these three.

	// Calm means that it has been left alone long enough even for a path that is new or missing.
	Calm bool
	// Final means that it must not be put off again.
	Final bool
	// Restless means that it was taken before it had settled.
	Restless bool

	fresh   bool // it did not exist before First
	slow    bool // its last event may be the middle of something
	writing bool
}

func (it *Item) apply(op Op, now time.Time) {
	if it.First.IsZero() {
		it.First = now
		it.fresh = op == Created
	}
	it.Last = now
	switch op {
	case Found:
		it.slow = true
	case Removed:
		it.slow, it.writing = true, false
	case Created: // perhaps a link, which is never closed; only for a gate is that worth the wait
		it.slow, it.writing = true, it.Gate
	case Written:
		it.slow, it.writing = true, true
	case Closed, Arrived:
		it.slow, it.writing = false, false
	case Retouched: // says nothing of whether a write is over
	}
}

// absorb takes in what an earlier item for the same path still stands for.
func (it *Item) absorb(earlier Item) {
	it.Tree = it.Tree || earlier.Tree
	it.fresh = it.fresh || earlier.fresh
	it.Note = cmp.Or(it.Note, earlier.Note)
	it.First = instant.Earliest(it.First, earlier.First)
}

func (it *Item) settledAt(c Config) time.Time {
	switch {
	case it.Gate && it.writing:
		return it.Last.Add(c.Longest)
	case it.slow || it.fresh || it.Tree:
		return it.Last.Add(c.Slow)
	}
	return it.Last.Add(c.Quick)
}

func (it *Item) deadline(c Config) time.Time { return it.First.Add(c.Longest) }
