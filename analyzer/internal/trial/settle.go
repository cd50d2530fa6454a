package trial

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/systemd"
	"smartconfig/shared/store"
)

// Settle does what is due: it aborts a trial that is past its deadline or its
// boot, finishes one that was decided, and clears away debris. Another process
// that is at work is given time, and then left to it. The caller must not hold the lease.
func (k *Keeper) Settle() error {
	patience := claimPatience
	if os.Getenv(idVariable) != "" { // that process may be waiting for this one
		patience = 0
	}
	if err := k.withRecord(patience, k.advance); !errors.Is(err, errLocked) {
		return err
	}
	return nil
}

// CheckNone settles, and then fails with an *OpenError if there still is a trial.
func (k *Keeper) CheckNone() error {
	if err := k.Settle(); err != nil {
		return err
	}
	r, err := ownRecord(k.Engine.Machine)
	if r != nil {
		return &OpenError{r.Trial}
	}
	return err
}

// withRecord calls do under the claim, if the machine has a trial.
func (k *Keeper) withRecord(patience time.Duration, do func(*claim, *record) error) error {
	c, err := takeClaim(k.Engine.Machine, patience)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer c.release()
	switch r, err := loadRecord(k.Engine.Machine); {
	case err != nil:
		return err
	case r == nil:
		return c.remove()
	default:
		return do(c, r)
	}
}

func (k *Keeper) advance(c *claim, r *record) error {
	before := r.State
	if r.State == Open {
		cause := k.causeToAbort(r)
		if cause == Restarted && r.Reboot && !r.Booted {
			r.Booted = true
			r.startClock()
			// Were this boot not noted, every later one would be taken for it.
			if c.save(r) == nil {
				return nil
			}
		}
		if cause == "" {
			c.keepReserve()
			return nil
		}
		r.State, r.End = Aborting, End{Time: time.Now().UTC(), Cause: cause}
		_ = c.save(r) // the cause stays, and so decides it again
		k.checkpoint(Decided)
	}
	owed := r.Aftercare
	err := k.finish(c, r)
	if k.Settled != nil && (r.State != before || owed && !r.Aftercare) {
		k.Settled(r.Trial)
	}
	return err
}

// causeToAbort returns why an open trial cannot stay so, or "".
func (k *Keeper) causeToAbort(r *record) Cause {
	switch now := bootID(); {
	case k.live() && r.Boot != now && now != "":
		return Restarted
	case r.overdue():
		return TimedOut
	}
	return ""
}

// finish takes a decided trial as far as it can go now. The record stays for as
// long as anything is owed, and what stands in the way of that is no error.
func (k *Keeper) finish(c *claim, r *record) error {
	if r.State == Aborting {
		c.makeWritable()
		touched := k.revert(c, r, first)
		r.State = Aborted
		r.Aftercare = k.owesReload(r) || r.HasReload || r.HasVerify
		if k.callsForReboot(r, touched) {
			r.RebootFrom, r.End.Rebooted = bootID(), true
		}
		// Without the record no reboot is made, since nothing would stop the next.
		if err := c.save(r); err != nil {
			r.End.Rebooted = false
			k.aftercare(c, r)
			r.End.Left = append(r.End.Left, Gap{Dir, Failed, store.Text(err.Error())})
			return nil //nolint:nilerr // the files are back, and the End tells of this
		}
		k.checkpoint(Reverted)
	}
	if k.live() && r.RebootFrom != "" && r.RebootFrom == bootID() {
		if k.unattended {
			return errReboot
		} else if watched(c.machine, r.ID) {
			return nil
		}
	}
	if r.State == Aborted {
		if done, err := k.finishAbort(c, r); !done {
			return err
		}
	}
	c.eraseCopies(r)
	if k.tellEnd(r) != nil {
		return nil //nolint:nilerr // the next sc tries again, and status says so
	}
	k.checkpoint(Told)
	if err := c.dropRecord(); err != nil {
		return err
	}
	k.checkpoint(Unrecorded)
	return c.remove()
}

// finishAbort does what has to wait for the store, for mounts, or for the boot to end.
func (k *Keeper) finishAbort(c *claim, r *record) (done bool, err error) {
	early := (r.Aftercare || len(r.Away) > 0) && k.betweenBoots(r)
	carried := r.Uncarried && k.carryNow(c, r)
	if carried || len(r.Away) > 0 {
		k.revert(c, r, late)
		if !early {
			for _, point := range r.Away {
				r.End.Left = append(r.End.Left, Gap{Path: store.Text(point), Reason: restore.NotMounted})
			}
			r.Away = nil
		}
		if err := c.save(r); err != nil {
			return false, err
		}
		k.checkpoint(Carried)
	}
	if r.Aftercare {
		// A passer-by may be in another unit's sandbox, so the watcher is the better one to run them.
		_, have := k.commands(r)
		if passing := !k.unattended && (!have || r.End.By == ""); early || passing && watched(c.machine, r.ID) {
			return false, nil
		}
		k.aftercare(c, r)
		if err := c.save(r); err != nil {
			return false, err
		}
		k.checkpoint(Reloaded)
	}
	if r.Uncarried && len(r.Away) == 0 {
		c.eraseVaults() // the store may be away for long, and is told of any failure at the end
	}
	return !r.Uncarried && len(r.Away) == 0, nil
}

// betweenBoots reports whether the machine is going down, or is not yet up after
// the boot that ended a trial. Its mounts and services cannot be counted on then.
func (k *Keeper) betweenBoots(r *record) bool {
	switch {
	case !k.underSystemd():
		return false
	case r.Boot != bootID():
		return booting()
	}
	return manager.State() == systemd.Stopping
}

func (k *Keeper) carryNow(c *claim, r *record) bool {
	w, err := k.lease(r)
	if err != nil {
		return false
	}
	defer w.Close()
	r.Uncarried = k.carry(c, r, w) != nil
	return !r.Uncarried
}

// callsForReboot reports whether the running system has read what was just put
// back, with nobody there to see to that.
func (k *Keeper) callsForReboot(r *record, touched []string) bool {
	switch {
	case !k.underSystemd() || r.End.By != "" || r.RebootFrom != "":
		return false
	case r.Boot == bootID():
		return r.Booted
	}
	return k.unattended && slices.ContainsFunc(touched, func(path string) bool { return readAtBoot(r.Cover.scope, path) })
}
