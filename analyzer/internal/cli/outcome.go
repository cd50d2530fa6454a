package cli

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// printOutcome says what a restore did, what it could not, what makes it take
// effect, and how to take it back.
func (s *session) printOutcome(outcome *restore.Outcome, planShown bool) {
	effects := s.effects(outcome.Plan)
	if s.JSON {
		s.printOutcomeJSON(outcome, effects)
		return
	}
	switch steps := outcome.Steps; {
	case len(steps) == 0:
		s.printNothingToDo(outcome.Plan)
	case len(steps) == 1:
		s.printStepDiff(&steps[0])
		s.printDone(&steps[0], outcome.Source)
	case len(steps) <= largeSet && !planShown || outcome.Set == 0:
		for i := range steps {
			s.printDone(&steps[i], entry.Entry{})
		}
	default:
		s.out.line("restored %s, previous states saved in %v", count(len(steps), "path"), outcome.Set)
	}
	for _, line := range s.displacedLines(outcome.Displaced) {
		s.out.say("%s", line)
	}
	s.printLeftovers(outcome.Plan)
	s.printEffects(effects)
	if outcome.Set != 0 && outcome.Reversible() {
		undo := []string{"undo", outcome.Set.String()}
		if slices.ContainsFunc(outcome.Steps, func(step restore.Step) bool { return step.Want.Flags != 0 }) || outcome.Unlocks() {
			undo = append(undo, "--force")
		}
		s.out.line("to take it back: %s", s.command(undo...))
	}
}

func (s *session) displacedLines(displaced []restore.Displaced) (lines []string) {
	for _, moved := range displaced {
		to := s.machine.Root.HostPath(moved.To)
		lines = append(lines, fmt.Sprintf("the previous %s is now %s", tied(printable.Line(moved.Path)), tied(printable.Line(to))))
	}
	return lines
}

// effects returns the commands that make a plan's changes take effect.
func (s *session) effects(plan *restore.Plan) (commands []string) {
	for _, advice := range plan.Effects(s.machine.Root) {
		if s.machine.Root.Live() || !advice.AtBoot { // any other machine has a boot ahead of it
			commands = append(commands, advice.Command)
		}
	}
	return commands
}

func (s *session) printEffects(commands []string) {
	for _, command := range commands {
		s.out.line("to take effect: %s", s.onMachine(command))
	}
}

// printDone takes the step's source entry if that is at hand.
func (s *session) printDone(step *restore.Step, source entry.Entry) {
	var line string
	switch path := tied(printable.Line(step.Path)); {
	case step.Action() == restore.Remove && source.ID != 0:
		state := string(source.What)
		if source.What == entry.Unchanged { // which would read as if the file had been there
			state = "absent"
		}
		line = fmt.Sprintf("removed %s to match %v (%s)", path, source.ID, state)
	case step.Action() == restore.Remove:
		line = "removed " + path
	case step.Drafted():
		line = fmt.Sprintf("saved %s (mode %v %s)", path, step.Want.Mode, s.owner(step.Want.Metadata))
	case step.Want.Kind == entry.Link:
		line = fmt.Sprintf("restored %s from %v (link to %s)", path, step.From, printable.Line(changes.MaskedTarget(step.Want)))
	default:
		line = fmt.Sprintf("restored %s from %v (mode %v %s)", path, step.From, step.Want.Mode, s.owner(step.Want.Metadata))
	}
	if step.Saved != 0 && !step.SetsAside() {
		line += ", previous state saved as " + step.Saved.String()
	} else if step.Action() == restore.Adjust {
		line += fmt.Sprintf(", was mode %v %s", step.Have.Mode, s.owner(step.Have.Metadata))
	}
	s.out.say("%s", line)
}

func (s *session) printNothingToDo(plan *restore.Plan) {
	switch source := plan.Source; {
	case len(plan.Leftovers)+len(plan.Kept) > 0:
		s.out.line("nothing was changed")
	case source.ID == 0:
		s.out.say("nothing to do: what was asked for is already as it was")
	case source.Kind == entry.Absent:
		s.out.say("nothing to do: %s is already absent, as in %v", tied(printable.Line(source.Path)), source.ID)
	default:
		s.out.say("nothing to do: %s is already as in %v", tied(printable.Line(source.Path)), source.ID)
	}
}

func (s *session) printOutcomeJSON(outcome *restore.Outcome, effects []string) {
	movedTo := map[string]string{}
	for _, moved := range outcome.Displaced {
		movedTo[moved.Path] = moved.To
	}
	for i := range outcome.Steps {
		report := newStepJSON(&outcome.Steps[i])
		report.MovedTo = movedTo[report.Path]
		printJSON(s.out, report)
	}
	s.printLeftovers(outcome.Plan)
	summary := struct {
		Action  string   `json:"action"`
		Paths   int      `json:"paths"`
		Set     string   `json:"set,omitempty"`
		Effects []string `json:"effects,omitempty"`
	}{Action: "done", Paths: len(outcome.Steps), Effects: effects}
	if outcome.Set != 0 {
		summary.Set = outcome.Set.String()
	}
	printJSON(s.out, summary)
}
