package cli

import "smartconfig/analyzer/internal/action"

type showCommand struct {
	What   string `arg:"" name:"id|set" help:"An entry such as 1432, or a set such as s1400."`
	Reveal bool   `help:"Show passwords, tokens and private files."`
}

func (*showCommand) Help() string {
	return `Examples:

	sc show 1432
	sc show s1400`
}

func (c *showCommand) Run(s *session) error {
	what, err := action.ParseShow(c.What)
	if err != nil {
		return err
	}
	return s.show(what, c.Reveal)
}

func (s *session) show(what action.Command, reveal bool) error {
	s.console.Page()
	if set, ok := what.(action.ShowSet); ok {
		return s.app.ShowSet(set.Set, reveal, s.print.Set)
	}
	change, err := s.app.ShowEntry(what.(action.ShowEntry).ID, reveal)
	if err != nil {
		return err
	}
	s.print.Change(change)
	return nil
}
