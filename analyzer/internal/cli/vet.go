package cli

import (
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
)

// vet returns the hook that runs the checks on a restore's planned result. A
// forced restore runs none, so that nothing in them can stand in its way.
func (s *session) vet(flags restoreFlags) func(*restore.Plan) error {
	if flags.Force && !flags.DryRun {
		return nil
	}
	var told check.Findings // a plan is made again once it is confirmed
	return func(plan *restore.Plan) error {
		blockers, refusal := diagnose.Vet(s.machine.Root, plan)
		for _, f := range blockers.Without(told) {
			s.remark("blocker in the result: %s", describeFinding(s.gated(f)))
		}
		if told = blockers; flags.Force {
			return nil
		}
		return refusal
	}
}
