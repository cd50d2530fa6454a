package check

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"smartconfig/analyzer/internal/check/view"
	"smartconfig/shared/printable"
	"smartconfig/shared/sysroot"
)

// pass is one check's part in one run: what it sees, and what it has found.
type pass struct {
	builtIn
	*view.View
	checker     *Checker
	facts       *facts
	findings    Findings
	submissions []submission
	trace       view.Trace             // once it has been performed
	faulty      map[tally]map[int]bool // the lines that have been reported
}

// tally is the findings of one severity in one file.
type tally struct {
	path     string
	severity Severity
}

// maxFaultyLines bounds each tally, and so the work on a file that holds
// something else altogether, such as a log.
const maxFaultyLines = 100

// perform keeps a bug in one check from taking the others, or a restore, with it.
func (p *pass) perform() {
	defer func() {
		p.trace = p.Close() // at once, so that few descriptors are open together
		if cause := recover(); cause != nil {
			p.add(Unchecked, at("/etc"), "internal error in the %s check: %v", p.name, cause)
		}
	}()
	p.run(p)
}

// quiet returns a pass that sees the same and reports nothing, for reading another check's files.
func (p *pass) quiet() *pass {
	other := *p
	other.findings, other.submissions, other.faulty = nil, nil, nil
	return &other
}

// place is where a fault is, with the other paths that are part of it.
type place struct {
	path    string
	line    int
	depends []string
	absence bool
}

func at(path string) place { return place{path: path} }

func atLine(path string, line int) place { return place{path: path, line: line} }

func (pl place) with(paths ...string) place {
	pl.depends = slices.Concat(pl.depends, paths)
	return pl
}

// lacking is with, for a fault that consists in something not being there.
func (pl place) lacking(paths ...string) place {
	pl.absence = true
	return pl.with(paths...)
}

// add reports a finding, which the caller may fill in until its next one.
func (p *pass) add(severity Severity, where place, format string, args ...any) *Finding {
	if where.line > 0 {
		switch lines := p.faultyLines(tally{where.path, severity}); {
		case len(lines) > maxFaultyLines:
			return new(Finding)
		case !lines[where.line]:
			if lines[where.line] = true; len(lines) > maxFaultyLines {
				return p.add(severity, at(where.path), "has more faulty lines than the %d that are listed", maxFaultyLines)
			}
		}
	}
	var depends []string
	for _, path := range where.with(where.path).depends {
		route, _ := p.Follow(path) // on a failure it ends at path itself
		depends = append(append(depends, path, route.End), route.Links...)
	}
	slices.Sort(depends)
	p.findings = append(p.findings, Finding{
		Path: where.path, Line: where.line, Severity: severity, Check: p.name, Absence: where.absence, source: p.lineAt(where),
		Message: printable.Line(fmt.Sprintf(format, args...)),
		Depends: slices.DeleteFunc(slices.Compact(depends), func(path string) bool { return path == where.path }),
	})
	return &p.findings[len(p.findings)-1]
}

func (p *pass) faultyLines(t tally) map[int]bool {
	if p.faulty == nil {
		p.faulty = map[tally]map[int]bool{}
	}
	if p.faulty[t] == nil {
		p.faulty[t] = map[int]bool{}
	}
	return p.faulty[t]
}

// mend returns the command that runs program on the file that path leads to.
func (p *pass) mend(path string, program ...string) string {
	route, _ := p.Follow(path)
	return printable.Command(append(program, p.checker.root.HostPath(route.End))...)
}

// ownedByRoot reports whether a file belongs to the machine's root user.
func (p *pass) ownedByRoot(info sysroot.Info) bool {
	return info.UID == 0 || info.UID == p.checker.owner
}

// text returns a file's content. A file that is there but cannot be read is reported.
func (p *pass) text(path string) (content string, state presence) {
	content, err := p.Read(path)
	switch {
	case err == nil:
		return content, present
	case errors.Is(err, fs.ErrNotExist):
		return "", missing
	}
	p.unreadable(path, err)
	return "", unknown
}

// glob returns the paths that match pattern, and reports a directory that it cannot list.
func (p *pass) glob(pattern string) []string {
	matches, err := p.Glob(pattern)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		p.unreadable(failure.Path, err)
	}
	return matches
}

func (p *pass) unreadable(path string, err error) {
	p.add(Unchecked, at(path), "cannot be read: %v", cause(err)).Err = err
}

func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
