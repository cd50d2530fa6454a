package cli

import (
	"smartconfig/analyzer/internal/alert"
	"smartconfig/analyzer/internal/diagnose"
)

type statusCommand struct {
	All        bool `short:"a" help:"List every fault and change, however long that is."`
	Prometheus bool `help:"Print metrics for node_exporter's textfile collector."`
}

func (*statusCommand) Help() string {
	return `Names each change that would stop a boot or lock you out, with its author and the command that takes it back. Then come the other changes since the last good boot, recorded or not, and the recorder's health.

It writes nothing, and works on a read-only disk or without any history. It exits with 3 for a blocker or for anything marked DEGRADED; with --prometheus the metrics say that instead.

Examples:

	sc status
	sc --root /mnt status`
}

func (c *statusCommand) Run(s *session) error {
	if c.Prometheus && s.JSON {
		return s.usage("give --json or --prometheus, not both")
	}
	d, err := s.diagnose()
	if err != nil {
		return err
	}
	defer d.Close()
	if s.machine.Root.Live() {
		alert.Recheck(s.machine, d.Blockers())
	}
	r := s.newReport(d)
	s.problems = r.troubled() && !c.Prometheus
	switch {
	case c.Prometheus:
		r.printMetrics()
	case s.JSON:
		r.printJSON()
	case c.All:
		s.page()
		s.printLines(r.lines(everything))
	default:
		s.printLines(r.fit(screenRows, (*report).lines))
	}
	return nil
}

// screenRows leaves room on a 24-line console for the command and the next prompt.
const screenRows = 22

func (s *session) diagnose() (*diagnose.Diagnosis, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	return diagnose.Examine(s.machine)
}

// fixCommand returns a fix as it can be pasted, or "" if there is none.
func (s *session) fixCommand(fix diagnose.Fix) string {
	switch {
	case len(fix.Args) > 0:
		return s.command(fix.Args...)
	case fix.OnMachine:
		return s.onMachine(fix.Shell)
	}
	return fix.Shell
}
