package cli

import (
	"time"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/why"
)

type whyCommand struct {
	Since   string        `placeholder:"POINT" help:"Search only the changes after POINT."`
	Timeout time.Duration `placeholder:"D" default:"10s" help:"Take a run that lasts longer than D for a failure."`
	Reveal  bool          `help:"Show passwords, tokens and private files."`
	Command []string      `arg:"" optional:"" passthrough:"partial" help:"After --, a command that should succeed."`
}

func (*whyCommand) Help() string {
	return `Runs the command on past configs until it finds the change at which it began to fail, and the fewest lines of it. Then it tries the fix, and prints it. It exits with 0 if the command works, and otherwise with 3.

Each run is in a throwaway view of the machine, so nothing that the command does is kept. A view has no network and no running service: give a command that tests config, not one that asks a service. Under --root it runs inside that machine.

Examples:

	sc why -- nginx -t
	sc why --since 2d -- sh -c 'sshd -T | grep -x "port 22"'`
}

func (c *whyCommand) Run(s *session) error {
	if c.Timeout <= 0 {
		return hint.Usage("--timeout must be above zero")
	}
	if len(c.Command) < 2 || c.Command[0] != "--" {
		return hint.Usage("name the command after --, as in: sc why -- nginx -t")
	}
	answer, err := s.app.Why(app.WhyRequest{Command: c.Command[1:], Since: c.Since, Limit: c.Timeout, Reveal: c.Reveal})
	if err != nil {
		return err
	}
	s.print.Why(answer)
	return troubledIf(answer.Verdict != why.Works)
}
