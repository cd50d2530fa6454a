package diagnose

import (
	"errors"
	"slices"
	"time"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
)

// Recording says how well a machine's history is being kept.
type Recording struct {
	// Unusable is why there is no history to go by. If it is set, nothing else is.
	Unusable error
	// Damage is what is wrong with a store that could be read all the same.
	Damage error

	Running bool
	// Missed is set if no recorder runs where one should.
	Missed bool
	// Report is the running recorder's. A mistake in the scope override is among
	// its conditions even if none runs.
	health.Report

	Size int64
	Last entry.ID
	// Interrupted is the set of a restore that has begun and not ended.
	Interrupted entry.SetID
	// Open are the sets that changes now join.
	Open store.OpenSets
	// Exposed are the paths that are now fingerprint-only, and have a stored version that holds a secret.
	Exposed []Exposure
}

// Degraded reports whether someone has to act for history to be whole.
func (r *Recording) Degraded() bool {
	return r.Unusable != nil || r.Damage != nil || r.Missed || r.Interrupted != 0 ||
		slices.ContainsFunc(r.Conditions, func(c health.Condition) bool { return c.Kind.Degrades() })
}

func assess(m *machine.Machine, v *store.View, heads []store.Head, scopeMistake error) (r Recording, err error) {
	r.Size = v.Size()
	r.Last = v.Last()
	r.Report, r.Running, err = health.Read(m.Home)
	if err != nil {
		r.Conditions = []health.Condition{{Kind: health.StoreError, Detail: err.Error()}}
	}
	if scopeMistake != nil && !r.Has(health.BadScope) {
		r.Conditions = append(r.Conditions, health.Condition{Kind: health.BadScope, Detail: scopeMistake.Error()})
	}
	if !r.Running {
		r.Missed = m.Root.Live() || recordedThisBoot(v)
	}
	sets, setsErr := v.OpenSets()
	r.Open = sets.OpenAt(time.Now())
	var interruptedErr, exposedErr error
	r.Interrupted, interruptedErr = restore.Interrupted(v)
	r.Exposed, exposedErr = exposed(v, heads)
	return r, errors.Join(setsErr, interruptedErr, exposedErr)
}

// recordedThisBoot tells a tree whose recorder has stopped from the disk of a
// machine that is switched off, where none can be running.
func recordedThisBoot(v *store.View) bool {
	const lookBack = 64
	recent := store.Span{First: max(v.Last(), lookBack) - lookBack + 1, Last: v.Last()}
	for e, err := range v.Entries(recent, store.NewestFirst) {
		if err != nil || e.Origin != entry.Auto {
			continue
		}
		running, err := boots.RunningID()
		return err == nil && e.Boot == running
	}
	return false
}

// unlessNotKept passes over a gap in history, which leaves the rest worth reading.
func unlessNotKept(err error) error {
	if errors.Is(err, store.ErrNotKept) {
		return nil
	}
	return err
}
