package cli

import "smartconfig/shared/scope"

type scopeCommand struct {
	Paths []string `arg:"" name:"path" help:"The paths to explain. They need not exist."`
}

func (*scopeCommand) Help() string {
	return `Rules in ` + scope.OverridePath + ` come ahead of the default ones. A mistake there is reported with its line.

Example:

	sc scope /etc/fstab /etc/ssh/ssh_host_ed25519_key`
}

func (c *scopeCommand) Run(s *session) error {
	treatments, err := s.app.Treatments(c.Paths)
	for _, treatment := range treatments {
		s.print.Treatment(treatment)
	}
	return err
}
