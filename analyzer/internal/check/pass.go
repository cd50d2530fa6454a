package check

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync"

	"smartconfig/analyzer/internal/check/view"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/disks/block"
	"smartconfig/shared/printable"
	"smartconfig/shared/sysroot"
)

// Pass is one check's part in one run: what it sees, and what it has found.
type Pass struct {
	*view.View
	check       Check
	checker     *Checker
	memory      *sync.Map // of the whole run, for Remember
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

// MaxFaultyLines bounds each tally, and so the work on a file that holds
// something else altogether, such as a log.
const MaxFaultyLines = 100

// perform keeps a bug in one check from taking the others, or a restore, with it.
func (p *Pass) perform() {
	defer func() {
		p.trace = p.Close() // at once, so that few descriptors are open together
		if cause := recover(); cause != nil {
			p.Add(Unchecked, At("/etc"), "check/internal-error", "internal error in the %s check: %v", p.check.Name, conf.Prose(fmt.Sprint(cause)))
		}
	}()
	p.check.Run(p)
}

// Quiet returns a pass that sees the same and reports nothing, for reading another check's files.
func (p *Pass) Quiet() *Pass {
	other := *p
	other.findings, other.submissions, other.faulty = nil, nil, nil
	return &other
}

// Remember returns what several checks need, worked out once a run by whichever first asks for it by name.
func Remember[T any](p *Pass, name string, compute func() T) T {
	once, known := p.memory.Load(name)
	if !known {
		once, _ = p.memory.LoadOrStore(name, sync.OnceValue(compute))
	}
	return once.(func() T)()
}

// Live reports whether the machine is the running one.
func (p *Pass) Live() bool { return p.checker.live }

// HostDisks returns the disks of the host, which need not be the machine's, or nil if there is no view of them.
func (p *Pass) HostDisks() *block.Inventory { return p.checker.attached() }

// HostPath returns where a path of the machine is on the host.
func (p *Pass) HostPath(path string) string { return p.checker.root.HostPath(path) }

// IsUsersCopy reports whether an ordinary user made the tree, so that its groups mean nothing.
func (p *Pass) IsUsersCopy() bool { return p.checker.owner != 0 }

// Reported returns how many findings the pass has made so far.
func (p *Pass) Reported() int { return len(p.findings) }

// Excuse lowers the blockers found so far to warnings, and those that their validators would find.
func (p *Pass) Excuse() {
	for i, f := range p.findings {
		p.findings[i].Severity = min(f.Severity, Warning)
	}
	for i := range p.submissions {
		p.submissions[i].Severity = Warning
	}
}

// Place is where a fault is, with the other paths that are part of it.
type Place struct {
	Path    string
	Line    int
	Depends []string
	// Absence is set if the fault is that something is not there.
	Absence bool
}

// At returns the place that is a whole file.
func At(path string) Place { return Place{Path: path} }

// AtLine returns the place that is one line, counted from 1.
func AtLine(path string, line int) Place { return Place{Path: path, Line: line} }

// With adds paths whose state is part of the fault.
func (pl Place) With(paths ...string) Place {
	pl.Depends = slices.Concat(pl.Depends, paths)
	return pl
}

// Lacking is With, for a fault that consists in something not being there.
func (pl Place) Lacking(paths ...string) Place {
	pl.Absence = true
	return pl.With(paths...)
}

// Report is Add for a fault that has been described already, and what it leads to.
func (p *Pass) Report(severity Severity, where Place, fault conf.Fault, outcome conf.Prose) *Finding {
	return p.Add(severity, where, fault.Code, "%s: %s", fault, outcome)
}

// Add reports a finding, which the caller may fill in until its next one. The
// message is made by conf.Faultf: an argument that is our own wording must be conf.Prose.
func (p *Pass) Add(severity Severity, where Place, code conf.Code, format string, args ...any) *Finding {
	if where.Line > 0 {
		switch lines := p.faultyLines(tally{where.Path, severity}); {
		case len(lines) > MaxFaultyLines:
			return new(Finding)
		case !lines[where.Line]:
			lines[where.Line] = true
			if len(lines) > MaxFaultyLines {
				return p.Add(severity, At(where.Path), "file/many-faults", "has more faulty lines than the %s that are listed", conf.Prose(strconv.Itoa(MaxFaultyLines)))
			}
		}
	}
	var depends []string
	for _, path := range where.With(where.Path).Depends {
		route, _ := p.Follow(path) // on a failure it ends at path itself
		depends = append(append(depends, path, route.End), route.Links...)
	}
	slices.Sort(depends)
	fault := conf.Faultf(code, format, args...)
	p.findings = append(p.findings, Finding{
		Path: where.Path, Line: where.Line, Severity: severity, Absence: where.Absence,
		Check: p.check.Name, Class: p.check.Class, Code: code,
		Message: printable.Line(fault.Text), subjects: fault.Subjects, source: p.lineAt(where),
		Depends: slices.DeleteFunc(slices.Compact(depends), func(path string) bool { return path == where.Path }),
	})
	return &p.findings[len(p.findings)-1]
}

func (p *Pass) faultyLines(t tally) map[int]bool {
	if p.faulty == nil {
		p.faulty = map[tally]map[int]bool{}
	}
	if p.faulty[t] == nil {
		p.faulty[t] = map[int]bool{}
	}
	return p.faulty[t]
}

// Mend returns the command that runs program on the file that path leads to.
func (p *Pass) Mend(path string, program ...string) string {
	route, _ := p.Follow(path)
	return printable.Command(append(program, p.checker.root.HostPath(route.End))...)
}

// OwnedByRoot reports whether a file belongs to the machine's root user.
func (p *Pass) OwnedByRoot(info sysroot.Info) bool {
	return info.UID == 0 || info.UID == p.checker.owner
}

// Text returns a file's content. A file that is there but cannot be read is reported.
func (p *Pass) Text(path string) (content string, state Presence) {
	content, err := p.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", Missing
	}
	if err != nil {
		p.Unreadable(path, err)
		return "", Unknown
	}
	return content, Present
}

// Files returns the paths that match pattern, and reports a directory that it cannot list.
func (p *Pass) Files(pattern string) []string {
	matches, err := p.Glob(pattern)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		p.Unreadable(failure.Path, err)
	}
	return matches
}

// Unreadable reports a path that could not be read as unchecked.
func (p *Pass) Unreadable(path string, err error) {
	p.Add(Unchecked, At(path), "file/unreadable", "cannot be read: %s", cause(err)).Err = err
}

// cause returns the words of an error without the path, which the finding has.
func cause(err error) conf.Prose {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return conf.Prose(err.Error())
}
