package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/suite"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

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

// checkFindingJSON is a finding as scripts see it. Line 0 stands for the whole file.
type checkFindingJSON struct {
	pathJSON
	Line     int         `json:"line"`
	Severity string      `json:"severity"`
	Message  string      `json:"message"`
	Check    string      `json:"check"`
	Class    check.Class `json:"class"`
	Code     conf.Code   `json:"code"`
	ID       string      `json:"id"`
	Depends  []string    `json:"depends,omitempty"`
	Fix      string      `json:"fix,omitempty"`
}

func newCheckFindingJSON(f check.Finding) checkFindingJSON {
	return checkFindingJSON{newPathJSON(f.Path), f.Line, f.Severity.String(), f.Message, f.Check, f.Class, f.Code, f.ID, f.Depends, f.Fix}
}

func (c *checkCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	if etc, err := s.machine.Root.Stat("/etc"); err == nil && !etc.Exists() {
		return fmt.Errorf("%s is missing: there is no configuration to check", s.machine.Root.HostPath("/etc"))
	}
	checker := suite.New(s.machine.Root)
	report := checker.Run(nil)
	findings := checker.SecondOpinion(context.Background(), report)
	if len(c.Paths) > 0 {
		paths, err := c.resolve(s, report, findings)
		if err != nil {
			return err
		}
		findings = findings.Concerning(paths...)
	}
	for _, f := range findings {
		s.printFinding(f)
	}
	// Lacking permission must never pass for a clean report.
	for _, f := range findings {
		if errors.Is(f.Err, fs.ErrPermission) && os.Geteuid() != 0 {
			return f.Err
		}
	}
	if !s.JSON {
		s.out.line("%s", tallyFindings(findings))
	}
	s.problems = len(findings.AtLeast(c.threshold())) > 0
	return nil
}

func (c *checkCommand) threshold() check.Severity {
	levels := []check.Severity{check.Blocker, check.Warning, check.Unchecked}
	return levels[slices.IndexFunc(levels, func(level check.Severity) bool { return level.String() == c.FailOn })]
}

// resolve returns each argument as given and as it is through links. So that
// silence is not taken for approval, it says when no check knows a file.
func (c *checkCommand) resolve(s *session, report *check.Report, findings check.Findings) (paths []string, err error) {
	for _, arg := range c.Paths {
		path, err := s.machinePath(arg)
		if err != nil {
			return nil, err
		}
		target, err := s.machine.Root.Resolve(path)
		if err != nil {
			target = path // the checks have met the same failure
		}
		paths = append(paths, path, target)
		info, err := s.machine.Root.Stat(path)
		switch {
		case len(findings.Concerning(path, target)) > 0 || info.Kind == entry.Dir:
		case err != nil:
			return nil, err
		case !info.Exists():
			return nil, fmt.Errorf("%s: no such file or directory", path)
		case !report.Reads(target):
			s.remark("no check reads the content of %s", path)
		}
	}
	return paths, nil
}

// printFinding prints a finding the way compilers do, so that editors can jump to it.
func (s *session) printFinding(f check.Finding) {
	f = s.gated(f)
	if s.JSON {
		printJSON(s.out, newCheckFindingJSON(f))
		return
	}
	where := printable.Line(f.Path)
	if f.Line > 0 {
		where += ":" + strconv.Itoa(f.Line)
	}
	shade := [...]color{check.Unchecked: cyan, check.Warning: yellow, check.Blocker: red}[f.Severity]
	head := s.out.paint(bold, where) + ": " + s.out.paint(shade, f.Severity.String()) + ":"
	column := len(where) + len(f.Severity.String()) + len(": :")
	// On a terminal, break between words rather than at its edge.
	for word := range strings.SplitSeq(f.Message, " ") {
		column += 1 + len(word)
		if s.out.width > 0 && column >= s.out.width {
			head, column = head+"\n ", 2+len(word)
		}
		head += " " + word
	}
	s.out.line("%s", head)
	if f.Fix != "" {
		s.out.line("  fix: %s", f.Fix)
	}
}

func tallyFindings(findings check.Findings) string {
	if len(findings) == 0 {
		return "no problems found"
	}
	blockers, flagged := len(findings.AtLeast(check.Blocker)), len(findings.AtLeast(check.Warning))
	return fmt.Sprintf("%s, %s, %d unchecked", count(blockers, "blocker"), count(flagged-blockers, "warning"), len(findings)-flagged)
}
