package cli

import "smartconfig/analyzer/internal/hint"

type runCommand struct {
	messageFlag
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
}

func (*runCommand) Help() string {
	return `What the command changes joins one set under your name, which one "sc undo" takes back. Exits as the command did. Only the program's name is stored, never its arguments.

Example:

	sc run -m 'CIS hardening' -- ./harden.sh`
}

func (c *runCommand) Run(s *session) error {
	words := c.Command
	if words[0] == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return hint.Usage("name the command to run")
	}
	ran, err := s.app.Run(s.ctx, words, c.Message)
	if err != nil {
		return err
	}
	s.console.Ran(ran)
	return ran.Status
}
