package cli

import "smartconfig/analyzer/internal/check"

type checkCommand struct {
	Paths  []string `arg:"" optional:"" name:"path" help:"Report only what concerns these files or directories."`
	FailOn string   `placeholder:"LEVEL" enum:"blocker,warning,unchecked" default:"blocker" help:"Exit 3 on a finding this bad or worse: blocker, warning or unchecked."`
}

func (*checkCommand) Help() string {
	return `A blocker would stop the boot or lock an administrator out. A warning is a lesser mistake. Unchecked is what could not be judged, such as disks that are not in view.

On the running machine, validators such as visudo and sshd give a second opinion. Under --root nothing is run.

Examples:

	sc check
	sc --root /mnt check /etc/fstab`
}

func (c *checkCommand) Run(s *session) error {
	result, err := s.app.Check(s.ctx, c.Paths)
	s.print.Checked(result)
	if err != nil {
		return err
	}
	return troubledIf(len(result.Findings.AtLeast(severities[c.FailOn])) > 0)
}

var severities = map[string]check.Severity{"blocker": check.Blocker, "warning": check.Warning, "unchecked": check.Unchecked}
