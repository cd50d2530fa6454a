package record

import (
	"fmt"

	"smartconfig/recorder/internal/journal"
	"smartconfig/shared/store"
)

// openStore makes sure that the recorder has the lease, and that others have had their turn.
func (r *recorder) openStore() (err error) {
	if free := r.checkSpace(); free < store.Headroom {
		return fmt.Errorf("%w for the store in %s", store.ErrNoSpace, r.Machine.Home.Dir)
	}
	if r.writer != nil {
		return r.writer.GiveWay()
	}
	r.writer, err = r.Machine.Lease(store.LeaseOptions{Patience: r.Config.LeasePatience})
	if err != nil {
		return err
	}
	if fault := r.writer.PackFault(); fault != nil {
		r.Journal.Logf(journal.Error, "%v; recording goes on, and sc fsck tells what is lost", fault)
	}
	if r.writer.Last() < r.lastSeen {
		err = r.startOver()
	}
	r.publish()
	return err
}

// startOver follows a home that was deleted or replaced under the recorder.
func (r *recorder) startOver() error {
	r.unclaim()
	if err := r.claim(); err != nil {
		return err
	}
	r.Journal.Logf(journal.Error, "history in %s has gone back from entry %v to %v", r.Machine.Home.Dir, r.lastSeen, r.writer.Last())
	r.lastSeen = r.writer.Last()
	r.sets = openSets{}
	r.rules.stale = true
	r.rescans.request(wholeScope, atStart)
	return nil
}

func (r *recorder) closeStore() {
	if r.writer != nil {
		r.writer.Close()
		r.writer = nil
	}
}
