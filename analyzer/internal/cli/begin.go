package cli

import (
	"time"

	"smartconfig/analyzer/internal/hint"
)

type beginCommand struct {
	messageFlag
	Timeout time.Duration `placeholder:"D" default:"1h" help:"End the set by itself after D, such as 30min or 2h."`
	Anyone  bool          `help:"Take in every user's changes, as for a play that logs in as another."`
}

func (*beginCommand) Help() string {
	return `Your changes until "sc end", from any of your logins, join one set, which one "sc undo" takes back. Use it around a remote run, such as an Ansible play.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (c *beginCommand) Run(s *session) error {
	if c.Timeout <= 0 {
		return hint.Usage("--timeout must be above zero")
	}
	expires, err := s.app.Begin(c.Message, c.Timeout, c.Anyone)
	if err != nil {
		return err
	}
	s.print.SetBegun(expires)
	return nil
}
