package cli

import "slices"

type emergencyCommand struct{}

func (*emergencyCommand) Help() string {
	return `A unit prints this on the console in emergency and rescue mode. It is "sc status" cut short, without any file's lines, since whoever sees the console has not logged in.

Example:

	sc emergency`
}

// consoleRows leaves room on a 24-line console for what systemd and sulogin say next.
const consoleRows = 15

func (*emergencyCommand) Run(s *session) error {
	d, err := s.diagnose()
	if err != nil {
		return err
	}
	defer d.Close()
	s.printLines(s.newPublicReport(d).fit(consoleRows, (*report).consoleLines))
	return nil
}

func (r *report) consoleLines(d detail) []line {
	d.excerpt = 0
	all := r.faultParagraphs(d)
	all[0][0].text = "SmartConfig: " + all[0][0].text
	if r.View == nil {
		all = append(all, r.recordingLines(1))
	} else if len(r.Blockers()) == 0 {
		all = append(all, r.changeLines(d.changes))
	}
	if len(r.Blockers()) > 0 {
		all = append(all, []line{{text: "If you get no shell here: reboot, add init=/bin/sh to the kernel's line in the boot menu, " +
			"and run /usr/sbin/sc status. Or boot the rescue stick."}})
	}
	return slices.Concat([]line{{}}, paragraphs(all), []line{{}})
}
