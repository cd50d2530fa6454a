package seed

import (
	"errors"
	"fmt"
	"time"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Kind is that of a seed's trial.
const Kind = "seed"

// ErrMoved refuses to place anything but what was proposed.
var ErrMoved = errors.New("the files have changed since the plan was made")

// Terms are those of a seed's trial.
type Terms struct {
	Origin Origin
	// Timeout is zero for no deadline.
	Timeout time.Duration
	// Reload is run after an abort, in place of the reloads that NoReload turns off.
	Reload   string
	NoReload bool
}

// Place arms a trial of the plan's paths, records where the seed is from, and
// carries the plan out. The trial is left open. After an error it is aborted, if
// it was armed. The proposal and its bundle's items are used up.
func (p *Proposal) Place(trials *trial.Manager, terms Terms) (trial.Trial, *restore.Outcome, error) {
	if err := p.Refusal(); err != nil {
		return trial.Trial{}, nil, err
	}
	if len(p.readOnly) > 0 {
		return trial.Trial{}, nil, &restore.ReadOnlyError{Mounts: p.readOnly}
	}
	paths := p.Plan.Paths()
	proposed := p.Plan.Digest()
	p.Plan = nil
	t, omissions, err := trials.Arm(trial.Spec{
		Paths: paths, Exact: true, Timeout: terms.Timeout, Commands: trial.Commands{Reload: store.Text(terms.Reload)},
		NoReload: terms.NoReload, Kind: Kind, Note: terms.Origin.String(),
	})
	if err != nil {
		return trial.Trial{}, nil, err
	}
	var outcome *restore.Outcome
	if len(omissions) > 0 {
		err = fmt.Errorf("an abort could not put back %s, which %s", omissions[0].Path, omissions[0].Reason)
	} else {
		outcome, err = p.carryOut(trials, t, terms.Origin, proposed)
	}
	if err != nil {
		if _, abortErr := trials.Abort(t.ID, trial.CommandFailed); abortErr != nil {
			err = fmt.Errorf("%w; %w", err, abortErr)
		}
		return trial.Trial{}, nil, err
	}
	return t, outcome, nil
}

// carryOut records a seed's origin and places its files, if the plan still has the digest that was proposed.
func (p *Proposal) carryOut(trials *trial.Manager, t trial.Trial, origin Origin, proposed entry.Hash) (*restore.Outcome, error) {
	if err := record(trials.Engine, origin, t); err != nil {
		return nil, err
	}
	// This runs under the lease, which an abort needs too, so nothing is placed after an abort.
	vet := func(plan *restore.Plan) error {
		p.account(plan)
		if plan.Digest() != proposed || len(plan.Leftovers) > 0 {
			return ErrMoved
		}
		// The plan has all that is still needed, and the work that takes most memory is next.
		p.source.Items, p.reasons = nil, nil
		return stillOpen(trials, t.ID)
	}
	outcome, err := trials.Engine.Run(p.selector(), restore.Options{Force: p.Force, Message: "seed from " + origin.String(), Vet: vet})
	if err != nil {
		return nil, err
	}
	if len(outcome.Steps) == 0 {
		return nil, ErrMoved
	}
	return outcome, nil
}

func stillOpen(trials *trial.Manager, id trial.ID) error {
	now, err := trial.Current(trials.Engine.Machine)
	if err != nil {
		return err
	}
	if now == nil || now.ID != id || now.State != trial.Open {
		return fmt.Errorf("trial %s ended before the seed was placed", id)
	}
	return nil
}
