package store

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// Bracket is a change set made on purpose. While it is open, every entry but a
// restore's joins it, whichever process writes that entry.
type Bracket struct {
	// Set is zero until the first entry joins.
	Set     entry.SetID `json:"set,omitempty"`
	Message Text        `json:"message,omitempty"`
	Began   time.Time   `json:"began"`
	// Lifetime ends a bracket that nobody closes.
	Lifetime time.Duration `json:"lifetime"`
	// PID, if set, ends the bracket with that process.
	PID    int  `json:"pid,omitempty"`
	Closed bool `json:"closed,omitempty"`
}

// LastBracket is the newest bracket, open or not.
// It is local, since an open one would take in the entries of a pulled store.
var LastBracket = DeclareFact(FactKind[Bracket]{Name: "bracket", Reach: Local})

// Open reports whether entries made at a time join the bracket. A clock that
// has stepped far back expires it, as one that has run on does.
func (b Bracket) Open(now time.Time) bool {
	orphaned := b.PID != 0 && errors.Is(unix.Kill(b.PID, 0), unix.ESRCH)
	return !b.Closed && !orphaned && now.Sub(b.Began).Abs() < b.Lifetime
}
