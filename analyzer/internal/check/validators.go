package check

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
)

// validatorPatience is long enough for a name lookup to time out.
const validatorPatience = 10 * time.Second

// validator is an installed program that judges a file without acting on it.
type validator struct {
	command []string // the program, its flag for a test, and what must precede the file's path
	// severity and outcome are what its refusal means.
	severity Severity
	outcome  string
	// excuses are parts of a complaint that is not about the file.
	excuses []string
}

// submission is a file that a check has read, and that a validator can judge.
type submission struct {
	validator
	check, path string
	// part marks an included file. The validator reaches those on the disk by
	// itself, so only a supposed one is put to it alone.
	part bool
}

// submit notes a file for SecondOpinion. It runs nothing.
func (p *pass) submit(v validator, path string, part bool) {
	p.submissions = append(p.submissions, submission{v, p.name, path, part})
}

// SecondOpinion returns a report's findings together with those of the installed
// validators, such as visudo and sshd. If the report has an overlay, they judge
// only its files, each from a private copy, since the disk is not what is asked
// about. It runs nothing unless the machine is the running one.
func (c *Checker) SecondOpinion(ctx context.Context, report *Report) Findings {
	if !c.live {
		return report.Findings
	}
	opinions := make([]Findings, len(report.submissions))
	var running parallel.Group
	for i, s := range report.submissions {
		running.Go(func() { opinions[i] = c.consult(ctx, report, s) })
	}
	running.Wait()

	// A fault that both found is told once, in our words.
	added := slices.Concat(opinions...).keep(func(theirs Finding) bool {
		return !slices.ContainsFunc(report.Findings, func(ours Finding) bool {
			samePlace := theirs.Line == 0 && ours.Check == theirs.Check || ours.Path == theirs.Path && ours.Line == theirs.Line
			return samePlace && ours.Severity >= theirs.Severity
		})
	})
	return settle(slices.Concat(report.Findings, added))
}

func (c *Checker) consult(ctx context.Context, report *Report, s submission) Findings {
	program := c.findProgram(s.command[0])
	supposed := report.overlay[s.path]
	if program == "" || supposed.Kind != entry.File && (s.part || len(report.overlay) > 0) {
		return nil
	}
	finding := Finding{Path: s.path, Severity: Unchecked, Check: s.check}
	file := c.root.HostPath(s.path)
	if supposed.Kind == entry.File {
		dir, err := os.MkdirTemp("", "sc-check-")
		if err == nil {
			defer os.RemoveAll(dir)
			file = filepath.Join(dir, filepath.Base(s.path))
			err = os.WriteFile(file, supposed.Content, 0o600)
		}
		if err != nil {
			finding.Message = s.command[0] + " was not asked: no room for a private copy: " + cause(err).Error()
			return Findings{finding}
		}
	}

	ctx, cancel := context.WithTimeout(ctx, validatorPatience)
	defer cancel()
	command := exec.CommandContext(ctx, program, append(slices.Clone(s.command[1:]), file)...)
	command.Env, command.Dir, command.WaitDelay = []string{"LC_ALL=C", "PATH=" + programDirs}, "/", time.Second
	output, err := command.CombinedOutput()
	exit, refused := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		finding.Message = s.command[0] + " gave no answer in time"
	case !refused || !exit.Exited():
		finding.Message = s.command[0] + " could not be run to the end"
	case slices.ContainsFunc(append(slices.Clone(s.excuses), "Permission denied"), func(excuse string) bool { return strings.Contains(string(output), excuse) }):
		return nil
	default:
		// Its own words may quote the file, so only the place is taken from them.
		finding.Severity = s.severity
		finding.Message = strings.Join(s.command[:2], " ") + " rejects it: " + s.outcome
		c.place(&finding, report, s, strings.ReplaceAll(string(output), file, c.root.HostPath(s.path)))
	}
	return Findings{finding}
}

const programDirs = "/usr/sbin:/usr/bin:/sbin:/bin"

// findProgram disregards $PATH, which under sudo may be a user's.
func (c *Checker) findProgram(name string) string {
	for dir := range strings.SplitSeq(programDirs, ":") {
		if info, _ := c.root.Stat(dir + "/" + name); info.Kind == entry.File {
			return c.root.HostPath(dir + "/" + name)
		}
	}
	return ""
}

// place moves a finding to the first line of a known file that a complaint names,
// as in "FILE:3:", "FILE: line 3" or "FILE line 3".
func (c *Checker) place(finding *Finding, report *Report, whole submission, complaint string) {
	for line := range strings.Lines(complaint) {
		if strings.Contains(line, "eprecated") || strings.Contains(line, "Unsupported option") || strings.HasPrefix(line, "Warning") {
			continue
		}
		for _, s := range report.submissions {
			_, rest, named := strings.Cut(line, c.root.HostPath(s.path))
			rest = strings.TrimPrefix(strings.TrimLeft(rest, ": "), "line ")
			digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			if number, err := strconv.Atoi(digits); named && err == nil && s.check == whole.check {
				finding.Path, finding.Line = s.path, number
				if s.path != whole.path {
					finding.Depends = []string{whole.path}
				}
				return
			}
		}
	}
}
