package cli

type watchTrialCommand struct {
	ID string `arg:"" name:"trial" help:"The trial's id."`
}

func (*watchTrialCommand) Help() string {
	return `Runs until the trial has ended, and aborts it when it is due. "sc try" starts this, as a systemd service or else as a detached process.

Example:

	journalctl --unit 'smartconfig-trial*'`
}

func (c *watchTrialCommand) Run(s *session) error { return s.app.WatchTrial(s.ctx, c.ID) }
