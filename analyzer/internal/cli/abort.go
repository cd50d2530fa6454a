package cli

type abortCommand struct {
	ID string `arg:"" optional:"" name:"trial" help:"The trial's id, to be sure of which is meant."`
}

func (*abortCommand) Help() string {
	return `Ends the open trial: puts its paths back, reloads what uses them or runs its --reload command, then runs its --verify command. It lifts chattr flags and remounts as needed. What it replaces stays in history or, if it cannot be stored, is set aside at the top of its filesystem. It exits with 3 if something could not be put back or reloaded.

Example:

	sc try /etc/nftables.conf; ...; sc abort`
}

func (c *abortCommand) Run(s *session) error {
	t, err := s.app.Abort(c.ID)
	if err != nil {
		return err
	}
	s.print.TrialEnded(t)
	return troubledIf(t.End.Troubled())
}
