package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/suite"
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
	checker := suite.New(a.Machine.Root)
	report := checker.Run(nil)
	findings := checker.SecondOpinion(ctx, report)
	var paths []string
	for _, arg := range args {
		names, err := a.namesToCheck(arg, report, findings)
		if err != nil {
			return Checked{}, err
		}
		paths = append(paths, names...)
	}
	if len(paths) > 0 {
		findings = findings.Concerning(paths...)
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

// namesToCheck returns an argument's path as given and as it is through links. So
// that silence is not taken for approval, it says when no check knows the file.
func (a *App) namesToCheck(arg string, report *check.Report, findings check.Findings) ([]string, error) {
	path, err := a.machinePath(arg)
	if err != nil {
		return nil, err
	}
	target, err := a.Machine.Root.Resolve(path)
	if err != nil {
		target = path // The checks have met the same failure.
	}
	names := []string{path, target}
	if len(findings.Concerning(names...)) > 0 {
		return names, nil
	}
	info, err := a.Machine.Root.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Exists() {
		return nil, fmt.Errorf("%s: no such file or directory", path)
	}
	if info.Kind != entry.Dir && !report.Reads(target) {
		a.observer.Remark("no check reads the content of %s", path)
	}
	return names, nil
}
