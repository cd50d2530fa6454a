// Package health lets the recorder say how it is doing, and anyone ask.
//
// The report is one file of a fixed size in the home, written over in place, so
// that it can still be changed on a full disk. It is text:
//
//	CRC-32 of the JSON, as eight hex digits, and a newline
//	the JSON of a Report, padded with spaces, and a newline
//
// A reader never gets a half-written report, and is never told that a recorder
// which has died is running. Every string in a report is one printable line.
package health

import (
	"time"

	"smartconfig/shared/proc"
)

// Report is the recorder's state.
type Report struct {
	PID     int       `json:"pid"`
	Started time.Time `json:"started"`
	// LastScan is when the whole scope was last read. It is zero until the baseline is durable.
	LastScan time.Time `json:"last_scan,omitzero"`
	// Watches counts the watched directories of all the roots.
	Watches int `json:"watches"`
	// Roots are those being watched. MoreRoots counts any that did not fit.
	Roots     []Root `json:"roots,omitempty"`
	MoreRoots int    `json:"more_roots,omitempty"`
	// Conditions has at most one of each kind.
	Conditions []Condition `json:"conditions,omitempty"`

	// Process tells the recorder from any other process with its pid.
	Process proc.Process `json:"process,omitzero"`
	// Authors is set if it can tell who makes changes.
	Authors bool `json:"authors,omitempty"`
	// CaughtUp is the time before which it has recorded every change that it saw: see CatchUp.
	CaughtUp time.Time `json:"caught_up,omitzero"`
}

// Root is a watched root.
type Root struct {
	Path    string `json:"path"`
	Watches int    `json:"watches"`
}

// Condition is something that keeps changes from being recorded as usual.
type Condition struct {
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"`
}

// Kind names a condition.
type Kind string

// The kinds.
const (
	StoreError   Kind = "store error"    // nothing can be recorded
	ReadOnly     Kind = "read-only"      // nor on such a disk
	LowSpace     Kind = "low space"      // new content waits
	OutOfWatches Kind = "out of watches" // some changes are found only by rescans
	CatchingUp   Kind = "catching up"    // events were lost, and a rescan is owed
	BadScope     Kind = "bad scope"      // the last valid rules are in force
	Unreadable   Kind = "unreadable"     // paths in scope are left out
	RateLimited  Kind = "rate-limited"   // a path's newest state waits for its turn
	Unmounted    Kind = "unmounted"      // a recorded filesystem is away
	ForeignMount Kind = "foreign mount"  // a FUSE or network mount is not entered
	UserFiles    Kind = "user's files"   // some that a user controls are left out
)

// Degrades reports whether the condition is a fault that someone should mend,
// rather than the recorder working as it is meant to.
func (k Kind) Degrades() bool {
	return k != RateLimited && k != Unmounted && k != ForeignMount && k != UserFiles
}

// Has reports whether a condition holds.
func (r Report) Has(kind Kind) bool {
	for _, c := range r.Conditions {
		if c.Kind == kind {
			return true
		}
	}
	return false
}
