package cli

import "smartconfig/analyzer/internal/app"

type keygenCommand struct {
	Output string `short:"o" required:"" placeholder:"FILE" help:"The new file for the secret key."`
}

func (*keygenCommand) Help() string {
	return `Makes an age key, as age-keygen does, and prints its public half: the recipient for "sc push". Only "sc pull" needs the file. Keep it off the machines that push, and keep a copy: without it nobody can read their replicas. One key can serve them all.

Example:

	sc keygen -o history.key`
}

func (*keygenCommand) opensMachineItself() {}

func (c *keygenCommand) Run(s *session) error {
	recipient, err := app.NewKey(c.Output)
	if err != nil {
		return err
	}
	s.print.Key(c.Output, recipient)
	return nil
}
