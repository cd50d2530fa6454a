package watch

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/author"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// usersAllowance is how long users' writers are looked up before a rest is due,
// so that an edit of a few steps is followed to its end.
const usersAllowance = 5 * time.Millisecond

// trackAuthors gives a lane a tracker, if the kernel allows one.
func (w *Watcher) trackAuthors(l *lane) {
	matters := func(path string, isDir bool) bool { return w.plan.Load().rules.Covers(path, isDir) }
	tracker, err := author.Open(w.scanner.Machine.Root, matters, func() { w.drain(l) })
	if err != nil {
		w.noteNoAuthors(err)
		return
	}
	l.authors = tracker
	w.naming.GoThen(func() { w.followAuthors(l) }, w.notify)
}

func (w *Watcher) followAuthors(l *lane) {
	if !l.user {
		author.Hurry()
	}
	var worked time.Duration // and not yet made up for by resting
	for idle := time.Now(); w.closing.await(l.authors.Fd(), unix.POLLIN); idle = time.Now() {
		worked = max(worked-time.Since(idle)/time.Duration(w.config.RestFactor+1), 0)
		for more := true; more; {
			began := time.Now()
			more = l.authors.Read()
			worked += time.Since(began)
			if l.user && worked > usersAllowance {
				more = w.rest(worked)
				worked = 0
			}
		}
	}
}

func (w *Watcher) markForAuthors(l *lane, dir *sysroot.Dir) {
	if l.authors == nil {
		return
	}
	if err := l.authors.Enter(dir); err != nil {
		w.noteNoAuthors(fmt.Errorf("%s: %w", dir.Path(), err))
	}
}

func (w *Watcher) noteNoAuthors(reason error) { w.noAuthors.CompareAndSwap(nil, &reason) }

// WhyNoAuthors returns the first reason why some or all changes get no author, or nil.
func (w *Watcher) WhyNoAuthors() error {
	if reason := w.noAuthors.Load(); reason != nil {
		return *reason
	}
	return nil
}

// NamesAuthors reports whether the writers in /etc are being followed. Some other
// directory, such as a FAT partition's, may lack authors all the same.
func (w *Watcher) NamesAuthors() bool {
	return w.system.authors != nil && w.system.authors.Follows("/etc")
}

// Authors tells who made the changes that were read before it was obtained.
type Authors struct{ system, users *author.Tracker }

// Authors waits for the system's writers to be identified, but never for users'.
func (w *Watcher) Authors() Authors {
	caughtUp := func(l *lane, patience time.Duration) *author.Tracker {
		if l.authors == nil || !l.authors.CatchUp(patience) {
			return nil
		}
		return l.authors
	}
	return Authors{caughtUp(w.system, w.config.AuthorPatience), caughtUp(w.users, 0)}
}

// Judge says who made an edit, under a user's root or else under the system's.
func (a Authors) Judge(edit author.Edit, user bool) (author.Verdict, []store.Actor) {
	tracker := a.system
	if user {
		tracker = a.users
	}
	if tracker == nil {
		return author.Verdict{}, nil
	}
	return tracker.Judge(edit)
}

// ForgetAuthors drops what is known of the paths that are done with, and the
// marks of the directories that are no longer watched.
func (w *Watcher) ForgetAuthors(done func(path string, written time.Time) bool) {
	p := w.plan.Load()
	if p == nil {
		return
	}
	cursor := scan.Cursor(w.scanner.Machine.Root, p.rules)
	defer cursor.Close()
	for _, l := range w.lanes() {
		if l.authors != nil {
			l.authors.Forget(done)
			l.authors.Tidy(cursor)
		}
	}
}
