package cli

import (
	"os"
	"slices"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// printProposal says what is left out and what stands in the way, and if asked, what would change.
func (s *session) printProposal(p *seed.Proposal, whole, steps bool) {
	s.printLeftOut(p.Plan.Kept)
	if s.JSON {
		s.printLeftoversJSON("stripped", p.Stripped)
		s.printLeftoversJSON("left", p.Plan.Leftovers)
	} else {
		for _, line := range slices.Concat(s.leftoverLines("copied without it", p.Stripped), s.leftoverLines("in the way", p.Plan.Leftovers)) {
			s.out.say("%s", line)
		}
	}
	// The steps come last, next to the question.
	if steps {
		s.printPlan(&restore.Plan{Steps: p.Plan.Steps}, whole || !isTerminal(os.Stdin))
	}
	for _, f := range p.Blockers {
		s.remark("blocker in the result: %s", describeFinding(s.gated(f)))
	}
}

// printLeftOut takes sorted paths. For a person, a directory stands for what is left out with it.
func (s *session) printLeftOut(leftOut []restore.Leftover) {
	if s.JSON {
		s.printLeftoversJSON("kept", leftOut)
		return
	}
	reasons := map[string]restore.Reason{}
	leftOut = slices.DeleteFunc(slices.Clone(leftOut), func(left restore.Leftover) bool {
		dir, _ := entry.Split(left.Path)
		reasons[left.Path] = left.Reason
		return reasons[dir] == left.Reason
	})
	// All are listed, since each may be something to bring over by hand.
	for _, line := range s.leftoverLinesUpTo(len(leftOut), "left out", leftOut) {
		s.out.say("%s", line)
	}
}

type seededJSON struct {
	Action string `json:"action"`
	Paths  int    `json:"paths"`
	seed.Origin
	Trial   trial.ID `json:"trial,omitempty"`
	Set     string   `json:"set,omitempty"`
	Effects []string `json:"effects,omitempty"`
}

func (s *session) printUnseeded(origin seed.Origin) {
	if s.JSON {
		printJSON(s.out, seededJSON{Action: "done", Origin: origin})
	} else {
		s.out.line("nothing to do: all that can be copied already matches %s", printable.Line(origin.String()))
	}
}

func (s *session) printSeeded(origin seed.Origin, t trial.Trial, outcome *restore.Outcome, undecided bool) {
	effects := s.effects(outcome.Plan)
	if s.JSON {
		for i := range outcome.Steps {
			printJSON(s.out, newStepJSON(&outcome.Steps[i]))
		}
		printJSON(s.out, seededJSON{"done", len(outcome.Steps), origin, t.ID, outcome.Set.String(), effects})
		return
	}
	s.printLines([]line{{text: "seeded " + count(len(outcome.Steps), "path") + " from " + printable.Line(origin.String()) + ", as trial " + string(t.ID)}})
	s.out.line("to see what changed: %s", s.command("show", outcome.Set.String()))
	s.printEffects(effects)
	if !undecided {
		return
	}
	s.out.line("to keep it: %s", s.command("commit", string(t.ID)))
	s.out.line("to put everything back: %s", s.command("abort", string(t.ID)))
	if t.Deadline.IsZero() {
		s.out.line("unless it is committed, that machine's next boot aborts it")
	} else {
		s.out.line("unless it is committed, it is aborted at %s, or at the next boot", localTime(t.Deadline))
	}
}
