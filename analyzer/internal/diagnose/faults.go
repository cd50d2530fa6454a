package diagnose

import (
	"slices"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/entry"
)

// sweepFrom is how many like changes in one set are taken for the work of one command.
const sweepFrom = 5

// findFaults explains each blocker, however old, and each warning that is new.
func (x *examination) findFaults() error {
	pending := x.Findings.AtLeast(check.Warning)
	t := &timeline{examination: x}
	if len(pending) > 0 && x.View != nil {
		after := x.Since
		if len(x.Blockers()) > 0 {
			after = 0
		}
		var err error
		if t, err = x.newTimeline(after); err != nil {
			return err
		}
	}
	for len(pending) > 0 {
		fault, err := t.explain(pending)
		if err != nil {
			return err
		}
		if fault.Cause != nil || fault.Blocks() {
			x.Faults = append(x.Faults, fault)
		}
		pending = pending.Without(fault.Findings)
	}
	return nil
}

// explain returns the fault that the first of some findings belongs to.
func (t *timeline) explain(pending check.Findings) (Fault, error) {
	first := pending[0]
	limit := len(t.changes)
	if first.Severity < check.Blocker {
		limit = t.depthOf(t.Since)
	}
	index, found := t.blame(first, limit)
	if !found {
		fault := Fault{Findings: pending[:1], Fix: fixByHand(first, nil)}
		for _, f := range pending[1:] {
			if f.Path == first.Path && f.Fix == first.Fix && f.Severity == first.Severity {
				if _, explained := t.blame(f, limit); !explained {
					fault.Findings = append(slices.Clip(fault.Findings), f)
				}
			}
		}
		return fault, nil
	}
	fault := Fault{Cause: &t.changes[index]}
	for _, f := range pending {
		if t.has(f, index) && !t.has(f, index+1) {
			fault.Findings = append(fault.Findings, f)
		}
	}
	set, err := t.setOf(fault.Cause)
	if err != nil {
		return Fault{}, err
	}
	swept := sweep(fault.Cause, set)
	if len(swept) > 0 {
		fault.Cause, fault.Swept = &swept[0], len(swept)-1
	}
	var mended check.Findings
	if fault.Fix, mended = t.findFix(&fault, t.changes[index:], set, swept); len(swept) > 0 && fault.Fix.Proven() {
		fault.Findings = pending.Without(pending.Without(mended))
	}
	return fault, nil
}

// sweep returns the changes that one recursive command made along with cause, if
// it was the work of one: a whole set of like changes, or those within a
// directory that changed too. The first is that directory, or else cause itself.
func sweep(cause *Change, set []Change) []Change {
	deleted := func(c *Change) bool { return c.After.Kind == entry.Absent }
	adjusted := func(c *Change) bool { return c.Before.SameContent(c.After.State) }
	like := slices.DeleteFunc(slices.Clone(set), func(c Change) bool {
		return (!deleted(cause) || !deleted(&c)) && (!adjusted(cause) || !adjusted(&c))
	})
	slices.SortStableFunc(like, func(a, b Change) int { return len(a.After.Path) - len(b.After.Path) })
	top := slices.IndexFunc(like, func(c Change) bool { return entry.Within(cause.After.Path, c.After.Path) })
	if top < 0 {
		return nil
	}
	like[0], like[top] = like[top], like[0]
	if len(like) == len(set) && len(like) >= sweepFrom {
		return like
	}
	dir := like[0].After.Path
	if like = slices.DeleteFunc(like, func(c Change) bool { return !entry.Within(c.After.Path, dir) }); len(like) == 1 {
		return nil
	}
	return like
}
