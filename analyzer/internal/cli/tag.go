package cli

import "smartconfig/analyzer/internal/hint"

type tagCommand struct {
	Name   string `arg:"" optional:"" help:"The name. Without one, lists the tags."`
	Force  bool   `help:"Move the tag if it exists." xor:"how"`
	Delete bool   `short:"d" help:"Delete the tag." xor:"how"`
}

func (*tagCommand) Help() string {
	return `Records anything that is not yet recorded, and names the point just after it.

Examples:

	sc tag before-upgrade
	sc restore --at before-upgrade`
}

func (c *tagCommand) Run(s *session) error {
	switch {
	case c.Name == "":
		return c.list(s)
	case c.Delete:
		tag, err := s.app.DeleteTag(c.Name)
		if err != nil {
			return err
		}
		s.print.Untagged(tag)
		return nil
	}
	tag, err := s.app.Tag(c.Name, c.Force)
	if err != nil {
		return err
	}
	s.print.Tagged(tag)
	return nil
}

func (c *tagCommand) list(s *session) error {
	if c.Delete || c.Force {
		return hint.Usage("name the tag")
	}
	tags, newest, err := s.app.Tags()
	if err != nil {
		return err
	}
	s.print.Tags(tags, newest)
	return nil
}
