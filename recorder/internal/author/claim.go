package author

import (
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/fanotify"
	"smartconfig/shared/entry"
)

// The events that can account for each kind of change.
const (
	arrivals   fanotify.Mask = unix.FAN_CREATE | unix.FAN_MOVED_TO
	departures fanotify.Mask = unix.FAN_DELETE | unix.FAN_MOVED_FROM
	rewrites                 = arrivals | unix.FAN_MODIFY
	anyChange                = rewrites | departures | unix.FAN_ATTRIB

	// redirections are what a shell can have done by itself.
	redirections fanotify.Mask = unix.FAN_MODIFY | unix.FAN_CLOSE_WRITE
)

// evidenceFor returns the events of which one must have been seen, or else the
// change is someone else's: made through a hard link, say, or before the
// directory was marked.
func evidenceFor(before, after entry.State) fanotify.Mask {
	switch {
	case before.Kind == entry.Absent:
		return arrivals
	case after.Kind == entry.Absent:
		return departures
	case !before.SameContent(after):
		return rewrites
	}
	return anyChange
}

// claim sums up who has written a path since it was last read. It does no I/O.
type claim struct {
	first, last time.Time
	events      fanotify.Mask
	// strangers is set if some writer could not be identified.
	strangers bool

	// Only the latest writer is kept apart, since its next event may say more of it.
	latest  stint
	earlier *Writer
}

// stint is a run of events from one process.
type stint struct {
	*process
	doubted bool // the events may be from the program that it was before
	closed  bool
}

func (s stint) writer() Writer {
	if s.doubted {
		return s.beforeExec()
	}
	return s.Writer
}

// redirects reports whether p writes into a file that the stint's shell opened for it.
func (s stint) redirects(p *process) bool {
	return s.process != nil && s.shell != "" && !s.closed && (p.identity == s.identity || p.stat.Parent == s.pid)
}

// add takes in an event of p, which is nil if unknown. proven is census.proves.
func (c *claim) add(mask fanotify.Mask, p *process, proven bool) {
	c.events |= mask
	switch {
	case p != nil && p == c.latest.process:
	case !mask.Has(anyChange): // to close a file is not to write it
		return
	case p == nil:
		c.strangers = true
		return
	case !mask.Has(anyChange&^unix.FAN_MODIFY) && c.latest.redirects(p):
		return
	default:
		if agreed, ok := c.agreed(); ok {
			c.earlier = &agreed
		}
		c.latest = stint{process: p}
	}
	if mask.Has(redirections) {
		c.latest.doubted, c.latest.closed = !proven, mask.Has(unix.FAN_CLOSE_WRITE)
	}
}

// agreed returns what the identified writers have in common, if there are any.
func (c *claim) agreed() (Writer, bool) {
	switch {
	case c == nil || c.latest.process == nil:
		return Writer{}, false
	case c.earlier == nil:
		return c.latest.writer(), true
	}
	return c.earlier.common(c.latest.writer()), true
}

// accountsFor reports whether the identified writers alone can have made a change.
func (c *claim) accountsFor(evidence fanotify.Mask) bool {
	return c != nil && !c.strangers && c.events.Has(evidence)
}

// judge takes the claim on a changed path, and that on the nearest directory
// above it which came or went. Either may be nil.
func judge(own, above *claim, evidence fanotify.Mask) Verdict {
	writer, identified := own.agreed()
	mover, _ := above.agreed()
	switch {
	case own.accountsFor(evidence) && (above == nil || evidence != rewrites && evidence != anyChange):
		return writer.whole()
	case identified:
		return writer.partial()
	case evidence == departures && own == nil && above.accountsFor(unix.FAN_MOVED_FROM):
		return mover.whole()
	case own != nil && own.strangers:
		return Verdict{}
	}
	// It came with its directory, or was put there before that could be marked.
	return mover.partial()
}
