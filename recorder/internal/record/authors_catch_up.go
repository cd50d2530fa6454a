package record

import (
	"time"

	"smartconfig/shared/entry"
)

// catchUpState follows sc's requests to record what is pending: see health.CatchUp.
type catchUpState struct {
	asked bool
	// through is the time before which every change that was seen has been recorded.
	through time.Time
}

// catchUp records everything that is pending, settled or not and rationed or not,
// if sc has asked. sc is about to record the same changes, without their authors.
func (r *recorder) catchUp() error {
	select {
	case <-r.CatchUp:
		r.catchingUp.asked = true
	default:
	}
	if !r.catchingUp.asked || r.flushing {
		return nil
	}
	r.catchingUp.asked = false
	began := time.Now()
	r.flushing = true
	defer func() { r.flushing = false }()
	r.watcher.Drain()
	r.requeue(r.ledger.Held(), entry.RateLimited)
	items := r.queue.TakeAll()
	defer r.forgetAuthors(items)
	if err := r.recordItems(items); err != nil {
		return err
	}
	r.catchingUp.through = began
	r.publish()
	return nil
}
