package cli

import (
	"fmt"
	"strings"

	"smartconfig/analyzer/internal/alert"
	"smartconfig/analyzer/internal/diagnose"
)

type warnCommand struct{}

func (*warnCommand) Help() string {
	return `A unit runs this whenever history grows. It prints each blocker that it has not told of before, writes it to its author's terminals, and keeps the notice that administrators see at login.

Example:

	sc warn`
}

func (*warnCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	board, err := alert.NewBoard(s.machine)
	if err != nil {
		return err
	}
	d, fresh, err := board.Look()
	if err != nil {
		return err
	}
	defer d.Close()
	r := s.newPublicReport(d)
	r.lasting = true
	for _, f := range fresh {
		s.out.line("%s", r.journalLine(f))
		if f.Cause != nil {
			heading := line{text: "SmartConfig: what you just changed would stop a boot or a login."}
			board.Tell(f.Cause.After.By, r.plainText(heading, r.faultLines(f, brief)))
		}
	}
	s.out.Flush()
	return board.Post(d.Blockers(), r.loginNotice())
}

// brief has no file's lines, which are for root's eyes only.
var brief = detail{findings: 1, discards: 3}

func (r *report) journalLine(f *diagnose.Fault) string {
	text := fmt.Sprintf("blocker: %s; cause: %s", untied(describeFinding(f.Findings[0])), r.describeCause(f))
	if command := r.fixCommand(f.Fix); command != "" {
		text += "; fix: " + command
	}
	if len(f.Fix.Discards) > 0 {
		text += "  # " + describeDiscards(f, brief.discards)
	}
	return text
}

func (r *report) loginNotice() string {
	const most = 3
	var lines []line
	for i := range min(most, r.blocking()) {
		lines = append(lines, r.faultLines(&r.Faults[i], brief)...)
	}
	return r.plainText(line{text: "SmartConfig: mend this before you log out or reboot."}, lines)
}

// plainText lays lines out for a terminal that we know nothing of.
func (r *report) plainText(heading line, lines []line) string {
	var text strings.Builder
	plain := *r.session
	plain.out = newPlainOutput(&text)
	plain.out.width = 80
	plain.printLines(append([]line{heading}, lines...))
	plain.out.line("Run the fix as root. For the whole picture: %s", r.command("status"))
	plain.out.Flush()
	return "\n" + text.String() + "\n"
}
