package cli

import (
	"strings"

	"smartconfig/analyzer/internal/check/suite"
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
	s.catchUp()
	t, err := s.trials().Commit(trialID(c.ID), !c.NoVerify)
	if err != nil {
		return s.abortedBy(t, withCauseOfEnd(err))
	}
	s.printEnded(t)
	s.warnOfBlockers(t)
	return nil
}

// warnOfBlockers speaks up for what no new login would have shown, such as a bad
// fstab. It comes after the commit, so that the checks never cost anyone the deadline.
func (s *session) warnOfBlockers(t trial.Trial) {
	if t.End.Paths == 0 {
		return
	}
	blockers := suite.New(s.machine.Root).Blockers(nil)
	if len(t.Paths) > 0 {
		blockers = blockers.Concerning(t.Paths...)
	}
	if len(blockers) > 0 {
		s.remark("sc: warning: what was kept has %s: %s", count(len(blockers), "blocker"), describeFinding(s.gated(blockers[0])))
		s.remark("hint: %s", s.command("status"))
	}
}

// trialID forgives what a person's typing adds.
func trialID(text string) trial.ID { return trial.ID(strings.ToLower(strings.TrimSpace(text))) }
