package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/entry"
)

// Checked is what the checks found.
type Checked struct {
	Findings check.Findings
	// Complete is unset if some file could not be read for want of permission.
	Complete bool
}

// Check runs the checks and, on the running machine, the installed validators. With
// paths, it reports only what concerns them. It may return findings with an error.
func (a *App) Check(ctx context.Context, args []string) (Checked, error) {
	etc, err := a.Machine.Root.Stat("/etc")
	if err == nil && !etc.Exists() {
		return Checked{}, fmt.Errorf("%s is missing: there is no configuration to check", a.Machine.Root.HostPath("/etc"))
	}
	checker := diagnose.NewChecker(a.Machine)
	report := checker.Run(nil)
	findings := checker.SecondOpinion(ctx, report)
	findings, err = a.narrow(findings, args, report)
	if err != nil {
		return Checked{}, err
	}
	findings = a.Conceal(findings)
	// Lacking permission must never pass for a clean report.
	for _, f := range findings {
		if errors.Is(f.Err, fs.ErrPermission) && os.Geteuid() != 0 {
			return Checked{Findings: findings}, f.Err
		}
	}
	return Checked{Findings: findings, Complete: true}, nil
}

// Conceal returns findings as they may be shown, without the words that they quote from private files.
func (a *App) Conceal(findings check.Findings) check.Findings {
	concealed := make(check.Findings, len(findings))
	for i, f := range findings {
		concealed[i] = a.quotes.Conceal(a.Machine, f)
	}
	return concealed
}

// narrow keeps the findings that concern the paths in args, if there are any. It
// adds one for each path that no check judges, or for an /etc of which none judges anything.
func (a *App) narrow(findings check.Findings, args []string, report *check.Report) (check.Findings, error) {
	if len(args) == 0 {
		if len(findings) == 0 && !report.Judges("/etc", entry.Dir) {
			return check.NotJudged("/etc", entry.Dir), nil
		}
		return findings, nil
	}
	var paths []string
	var unjudged check.Findings
	for _, arg := range args {
		path, err := a.machinePath(arg)
		if err != nil {
			return nil, err
		}
		target, err := a.Machine.Root.Resolve(path)
		if err != nil {
			target = path // The checks have met the same failure.
		}
		paths = append(paths, path, target)
		if len(findings.Concerning(path, target)) > 0 {
			continue
		}
		info, err := a.Machine.Root.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.Exists() {
			return nil, fmt.Errorf("%s: no such file or directory", path)
		}
		if !report.Judges(target, info.Kind) {
			unjudged = append(unjudged, check.NotJudged(path, info.Kind).Without(unjudged)...)
		}
	}
	return append(findings.Concerning(paths...), unjudged...), nil
}
