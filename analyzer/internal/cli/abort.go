package cli

import (
	"errors"

	"smartconfig/analyzer/internal/trial"
)

type abortCommand struct {
	ID string `arg:"" optional:"" name:"trial" help:"The trial's id, to be sure of which is meant."`
}

func (*abortCommand) Help() string {
	return `Ends the open trial: puts its paths back, reloads what uses them or runs its --reload command, then runs its --verify command. It lifts chattr flags and remounts as needed. What it replaces stays in history. It exits with 3 if something could not be put back or reloaded.

Example:

	sc try /etc/nftables.conf; ...; sc abort`
}

func (c *abortCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	keeper := s.trials()
	var settled trial.Trial
	keeper.Settled = func(t trial.Trial) { settled = t }
	t, err := keeper.Abort(trialID(c.ID), trial.Asked)
	// An abort that was due, or cut short, has just been finished on the way.
	if ended, ok := errors.AsType[*trial.EndedError](err); ok && ended.ID == settled.ID && ended.State == trial.Aborted {
		t, err = ended.Trial, nil
	}
	if err == nil {
		s.printEnded(t)
	}
	return err
}
