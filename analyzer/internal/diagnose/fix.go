package diagnose

import (
	"errors"
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
)

// Fix is what to run to mend a fault. At most one of Args and Shell is set.
type Fix struct {
	// Args are those of an sc command.
	Args []string
	// Shell is a command line. With OnMachine it must be run on the machine
	// itself; else its paths are the host's.
	Shell     string
	OnMachine bool

	// Plan is what Args would do, if they are a restore that has been proven:
	// the checks find neither the fault nor any new blocker in its result.
	// Running the engine with Selector and Options does the same.
	Plan     *restore.Plan
	Selector restore.Selector
	Options  restore.Options
	// Discards are the changes, other than the cause, that it takes back too, oldest first.
	Discards []Change

	// mends are the present findings that Plan clears.
	mends check.Findings
}

// Proven reports whether the fix is a restore that is known to work.
func (f *Fix) Proven() bool { return f.Plan != nil }

// findFix returns the smallest fix for a fault that has a cause. One that leaves a
// warning of its own making has done half the job, and is taken only for want of a better.
func (t *timeline) findFix(fault *Fault, s suspects) Fix {
	best := fixByHand(fault.Findings[0], fault.Cause)
	before := t.depthOf(t.pointBefore(append(slices.Clip(s.set), *fault.Cause)))
	for _, fix := range t.candidates(fault, s) {
		added := t.prove(&fix)
		if len(fault.Findings.Without(fix.mends)) > 0 {
			continue
		}
		if !slices.ContainsFunc(added, func(f check.Finding) bool { return !t.has(f, before) }) {
			return fix
		} else if !best.Proven() {
			best = fix
		}
	}
	return best
}

// prove plans a restore and notes what it mends, unless it breaks something else.
// It adds the flags that the engine would ask for, and returns the new warnings.
func (t *timeline) prove(fix *Fix) (added check.Findings) {
	engine := &restore.Engine{Machine: t.machine}
	plan, readOnly, err := engine.Preview(t.View, fix.Selector, fix.Options)
	if _, flagged := errors.AsType[*restore.FlagError](err); flagged {
		fix.Args, fix.Options.Force = append(fix.Args, "--force"), true
		plan, readOnly, err = engine.Preview(t.View, fix.Selector, fix.Options)
	}
	if err != nil || len(plan.Steps) == 0 {
		return nil
	}
	if len(readOnly) > 0 {
		fix.Args, fix.Options.Remount = append(fix.Args, "--remount"), true
	}
	result := t.checker.Run(overlayOf(plan)).Findings
	// Once a directory is back, the checks see faults that its absence hid.
	if len(objections(plan, t.Findings, result)) > 0 || !rebuilds(plan) && len(introduced(t.Findings, result)) > 0 {
		return nil
	}
	fix.Plan, fix.mends = plan, t.Findings.Without(result)
	return result.AtLeast(check.Warning).Without(result.AtLeast(check.Blocker)).Without(t.Findings)
}

// fixByHand is for a finding that no restore mends. The cause may be nil.
func fixByHand(f check.Finding, cause *Change) Fix {
	if f.Fix != "" {
		return Fix{Shell: f.Fix}
	}
	if cause != nil && cause.Before.Kind == entry.Fingerprint {
		return remake(cause.After.Path)
	}
	// With no line at fault, there is nothing to edit if what is wanting is a key.
	for _, path := range f.Depends {
		if fix := remake(path); f.Line == 0 && fix.Shell != "" {
			return fix
		}
	}
	return Fix{Args: []string{"edit", f.Path}}
}

func remake(secret string) Fix {
	return Fix{Shell: restore.Leftover{Path: secret, Reason: restore.NeverStored}.Remedy(), OnMachine: true}
}

func rebuilds(plan *restore.Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step restore.Step) bool { return plan.Rebuilds(&step) })
}
