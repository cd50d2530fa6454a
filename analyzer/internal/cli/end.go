package cli

type endCommand struct{}

func (*endCommand) Help() string {
	return `Records what is not yet recorded, and prints the set.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (*endCommand) Run(s *session) error {
	ended, err := s.app.End()
	if err != nil {
		return err
	}
	s.print.SetEnded(ended)
	return nil
}
