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
	// Discards counts the later changes to the same path that go with the cause.
	Discards int
}

// Proven reports whether the fix is a restore that is known to work.
func (f *Fix) Proven() bool { return f.Plan != nil }

// findFix returns the smallest fix for a fault that has a cause and, if it is
// proven, every finding that it mends. Past is the timeline from the cause back.
func (t *timeline) findFix(fault *Fault, past, set, swept []Change) (Fix, check.Findings) {
	for _, fix := range t.candidates(fault, past, set, swept) {
		if mended := t.prove(&fix); len(fault.Findings.Without(mended)) == 0 {
			return fix, mended
		}
	}
	return fixByHand(fault.Findings[0], fault.Cause), nil
}

// prove plans a restore, and returns what it mends, unless it breaks something
// else. It adds the flags that the engine would ask for.
func (t *timeline) prove(fix *Fix) (mended check.Findings) {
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
	fix.Plan = plan
	return t.Findings.Without(result)
}

// fixByHand is for a finding that no restore mends. The cause may be nil.
func fixByHand(f check.Finding, cause *Change) Fix {
	if f.Fix != "" {
		return Fix{Shell: f.Fix}
	}
	if cause != nil && cause.Before.Kind == entry.Fingerprint {
		remedy := restore.Leftover{Path: cause.After.Path, Reason: restore.NeverStored}.Remedy()
		return Fix{Shell: remedy, OnMachine: true}
	}
	return Fix{Args: []string{"edit", f.Path}}
}

func rebuilds(plan *restore.Plan) bool {
	return slices.ContainsFunc(plan.Steps, func(step restore.Step) bool { return plan.Rebuilds(&step) })
}
