package cli

import (
	"strings"

	"smartconfig/analyzer/internal/trial"
)

type commitCommand struct {
	ID       string `arg:"" optional:"" name:"trial" help:"The trial's id, which is needed for another person's."`
	NoVerify bool   `help:"Do not run the trial's --verify command first."`
}

func (*commitCommand) Help() string {
	return `Ends the open trial and keeps its changes, if its --verify command passes. Run it from a new login, which proves that you can still get in.

Example:

	sc try /etc/ssh; ...; sc commit`
}

func (c *commitCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	t, err := s.trials().Commit(trialID(c.ID), !c.NoVerify)
	if err != nil {
		return s.abortedBy(t, err)
	}
	s.printEnded(t)
	return nil
}

// trialID forgives what a person's typing adds.
func trialID(text string) trial.ID { return trial.ID(strings.ToLower(strings.TrimSpace(text))) }
