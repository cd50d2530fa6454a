package app

import (
	"errors"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// RecoverySink is told of each thing that a recovery ends as soon as it has, since a reboot may be next.
type RecoverySink interface {
	TrialEnded(trial.Trial)
	RestoreEnded(restore.Recovery)
}

// Recovered sums up a recovery.
type Recovered struct {
	// Found is set if there was anything to end.
	Found bool
	// Troubled is set if some of that was left undone.
	Troubled bool
}

// RecoverTrial ends a trial that is due or was cut short. Early in a boot, it
// reboots if that boot has read what it puts back.
func (a *App) RecoverTrial(atBoot bool, sink RecoverySink) (Recovered, error) {
	scratch.Sweep()
	var result Recovered
	trials := a.unattendedTrials()
	trials.Finished = func(t trial.Trial) {
		result.Found = true
		result.Troubled = result.Troubled || t.End.Troubled()
		sink.TrialEnded(t)
	}
	err := trials.Recover(atBoot)
	return result, err
}

// Recover is RecoverTrial, and then brings each interrupted restore to one side.
func (a *App) Recover(remount bool, sink RecoverySink) (Recovered, error) {
	// The trial comes first, since it can do without a store that is in trouble.
	result, trialErr := a.RecoverTrial(false, sink)
	engine := a.engine()
	engine.Recovered = func(recovery restore.Recovery) {
		result.Found = true
		result.Troubled = result.Troubled || len(recovery.Leftovers) > 0 || recovery.Side == ""
		sink.RestoreEnded(recovery)
	}
	outlastInterruptions()
	err := engine.Recover(remount)
	// At a machine's first boot there is no store yet, and so nothing to recover.
	if err != nil && !errors.Is(err, store.ErrNoStore) {
		return result, err
	}
	return result, trialErr
}

// Abandon forgets the interrupted restores, and leaves their paths as they are.
func (a *App) Abandon() ([]entry.SetID, error) {
	scratch.Sweep()
	return a.engine().Abandon()
}
