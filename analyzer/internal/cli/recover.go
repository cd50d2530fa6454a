package cli

import "cmp"

type recoverCommand struct {
	Remount bool `help:"Make read-only mounts writable meanwhile."`
	Abandon bool `help:"Forget the restore, and leave its paths as they are."`
	AtBoot  bool `help:"See only to a trial, and reboot if the boot has read what that puts back."`
}

func (*recoverCommand) Help() string {
	return `Brings every path of a restore that was killed or cut off to one side, all old or all new, and ends a trial that is due or was cut short. Any command that writes does this first.

Example:

	sc --root /mnt recover`
}

func (c *recoverCommand) Run(s *session) error {
	switch {
	case c.Abandon:
		sets, err := s.app.Abandon()
		if err != nil {
			return err
		}
		s.print.Abandoned(sets)
		return nil
	case c.AtBoot:
		result, err := s.app.RecoverTrial(true, s.print)
		return cmp.Or(err, troubledIf(result.Troubled))
	}
	result, err := s.app.Recover(c.Remount, s.print)
	if err != nil {
		return err
	}
	if !result.Found {
		s.print.NothingToRecover()
	}
	return troubledIf(result.Troubled)
}
