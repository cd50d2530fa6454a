package cli

type fsckCommand struct {
	Repair bool `help:"Rebuild what is damaged from what is not, and list what is lost."`
}

func (*fsckCommand) Help() string {
	return `Reads every entry and every stored version, and checks the index against them. Without --repair it writes nothing. It exits with 3 if it finds damage, or if a repair could not save everything. A repair keeps ids, and sets the damaged files aside.

Example:

	sc --root /mnt fsck --repair`
}

func (c *fsckCommand) Run(s *session) error {
	if c.Repair {
		return s.repair()
	}
	report, err := s.app.Verify()
	if err != nil {
		return err
	}
	s.print.Verified(report)
	return troubledIf(report.Troubled())
}

func (s *session) repair() error {
	result, err := s.app.Repair()
	if err != nil {
		return err
	}
	s.print.Repaired(result)
	return troubledIf(result.Troubled())
}
