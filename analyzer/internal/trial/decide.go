package trial

import (
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// NotYoursError refuses to commit another person's trial without its id.
type NotYoursError struct{ Trial }

func (e *NotYoursError) Error() string {
	return fmt.Sprintf("trial %s was begun by %s, so committing it needs its id", e.ID, e.By)
}

// ErrVerifyFailed says that a trial was aborted instead of committed. It comes with the trial.
var ErrVerifyFailed = errors.New("the verify command failed")

// Commit keeps the changes of a trial, or for an empty id of the caller's own
// open one. If verify is set, the trial's command, if any, has to pass first.
// It fails with an *EndedError if an abort or the deadline has won.
func (mgr *Manager) Commit(id ID, verify bool) (Trial, error) {
	c, r, err := mgr.claimOpen(id)
	if err != nil {
		return Trial{}, err
	}
	c.release()
	if id == "" && r.By != mgr.user() {
		return Trial{}, &NotYoursError{r.Trial}
	}
	if verify {
		if t, err := mgr.Verify(r.ID); err != nil {
			return t, err
		}
	}
	return mgr.end(r.ID, Committed, "")
}

// Abort puts back the paths of a trial, or for an empty id of the open one. It
// does all that it can, and the trial's End tells of the rest. It fails with an
// *EndedError if the trial has ended.
func (mgr *Manager) Abort(id ID, cause Cause) (Trial, error) {
	t, err := mgr.end(id, Aborting, cause)
	if err != nil || mgr.live() {
		return t, err
	}
	// The commands are the watcher's to run.
	await(2*commandPatience, func() bool {
		r, _ := ownRecord(mgr.Engine.Machine)
		return r == nil || r.ID != t.ID || !r.Aftercare || !watched(mgr.Engine.Machine, t.ID)
	})
	r, _ := ownRecord(mgr.Engine.Machine)
	if r != nil && r.State == Aborted && r.hasCommands() {
		_ = mgr.FinishDue() // the trial has ended, whatever becomes of its record
	}
	later, _ := mgr.lookup(t.ID) // If it cannot be read, what is known already will do.
	if later.State == Aborted {
		return later, nil
	}
	return t, nil
}

// Conclude runs a shell command once, and commits the trial if that succeeds.
// Otherwise it aborts it, and fails with ErrVerifyFailed.
func (mgr *Manager) Conclude(id ID, verify string) (Trial, error) {
	if t, err := mgr.judge(id, mgr.run(id, "", verify)); err != nil {
		return t, err
	}
	return mgr.end(id, Committed, "")
}

// judge aborts a trial for a verification that failed.
func (mgr *Manager) judge(id ID, result Result) (Trial, error) {
	if result.Failure == "" {
		return mgr.lookup(id)
	}
	t, err := mgr.Abort(id, VerifyFailed)
	if err != nil {
		return t, err
	}
	return t, fmt.Errorf("%w: %s", ErrVerifyFailed, result.Failure)
}

func (mgr *Manager) end(id ID, state State, cause Cause) (Trial, error) {
	c, r, err := mgr.claimOpen(id)
	if err != nil {
		return Trial{}, err
	}
	defer c.release()
	r.State = state
	r.End = End{Time: time.Now().UTC(), Cause: cause}
	if !mgr.unattended {
		r.End.By = mgr.user()
	}
	// An abort goes on even if it cannot be saved: the trial then stays open, and is aborted again.
	if err := c.save(r); err != nil && state == Committed {
		return Trial{}, err
	}
	mgr.checkpoint(Decided)
	err = mgr.finish(c, r)
	return r.Trial, err
}

// claimOpen returns the claim on a trial that is open and has time left.
func (mgr *Manager) claimOpen(id ID) (*claim, *record, error) {
	m := mgr.Engine.Machine
	began := time.Now()
	for {
		if err := mgr.FinishDue(); err != nil {
			return nil, nil, err
		}
		// Asked before the claim, which an abort holds while its commands run.
		t, err := mgr.lookup(id)
		switch {
		case err != nil:
			return nil, nil, err
		case t.State == Dropped && id == "":
			return nil, nil, ErrNone
		case t.State != Open:
			return nil, nil, &EndedError{t}
		}
		id = t.ID
		c, err := takeClaim(m, time.Second)
		worthWaiting := errors.Is(err, errLocked) && time.Since(began) < claimPatience
		if errors.Is(err, fs.ErrNotExist) || worthWaiting {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		r, err := loadRecord(m)
		if r != nil && r.ID == id && r.State == Open && mgr.causeToAbort(r) == "" {
			return c, r, nil
		}
		c.release()
		if err != nil {
			return nil, nil, err
		}
	}
}
