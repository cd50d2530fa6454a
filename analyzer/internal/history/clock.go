package history

import (
	"fmt"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// wildStep is a step back that no correction of a drifting clock explains, such
// as a boot without a battery, in 1970.
const wildStep = 25 * time.Hour

// entryAt returns the last entry made by a moment. If the clock stepped back and
// so showed that moment twice, the later one is meant: that is the clock which
// the person is looking at.
func entryAt(v *store.View, text string, moment, now time.Time) (entry.ID, error) {
	last := v.Last()
	for step, err := range store.ClockSteps.All(v, store.NewestFirst) {
		if err != nil {
			return 0, err
		}
		run := store.Span{First: step.At, Last: last}
		last = step.At - 1
		found, err := lastBy(v, run, moment)
		if err != nil {
			return 0, err
		}
		if found.ID == 0 {
			continue
		}
		end, err := edgeOf(v, run, store.NewestFirst)
		if err != nil {
			return found.ID, err
		}
		// A run that began with a wildly wrong clock only seems to span the moment. The clock
		// was wrong if it was put right later in the run, or if the moment has yet to come.
		farBack := step.From.Sub(found.Time) > wildStep && step.From.After(moment)
		provenWrong := end.Time.After(step.From) || moment.After(now)
		if !farBack || !provenWrong {
			return found.ID, nil
		}
	}
	found, err := lastBy(v, store.Span{First: 1, Last: last}, moment)
	if err != nil || found.ID != 0 {
		return found.ID, err
	}
	first, err := edgeOf(v, store.Always, store.OldestFirst)
	if err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("%q %w, at %s", text, ErrBeforeHistory, first.Time.In(now.Location()).Format(time.DateTime))
}

// lastBy returns the last entry of a run that was made by a moment, or the zero Entry.
// The run's times must be in order. Some of its ids may be missing.
func lastBy(v *store.View, run store.Span, moment time.Time) (found entry.Entry, err error) {
	for run.First <= run.Last {
		middle := run.First + (run.Last-run.First)/2
		e, err := edgeOf(v, store.Span{First: middle, Last: run.Last}, store.OldestFirst)
		switch {
		case err != nil:
			return found, err
		case e.ID == 0 || e.Time.After(moment):
			run.Last = middle - 1
		default:
			found = e
			run.First = e.ID + 1
		}
	}
	return found, nil
}

// edgeOf returns the first entry of a span in an order, or the zero Entry.
func edgeOf(v *store.View, span store.Span, order store.Order) (entry.Entry, error) {
	for e, err := range v.Timeline(span, order) {
		return e, err
	}
	return entry.Entry{}, nil
}
