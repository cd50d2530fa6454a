package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

const (
	// planLines leaves room on a 24-line console for what is kept, and the question.
	planLines = 14
	// leftoverLimit is how many paths are listed for one reason.
	leftoverLimit = 20
)

type stepJSON struct {
	pathJSON
	// Action is create, replace, adjust or remove; for a path without a step, kept or left.
	Action string     `json:"action"`
	What   entry.What `json:"what,omitempty"`
	From   entry.ID   `json:"from,omitempty"`
	Saved  entry.ID   `json:"saved,omitempty"`
	// SetsAside says that what the step replaces cannot be stored, and is moved to a private place.
	SetsAside bool `json:"sets_aside,omitempty"`
	// MovedTo is where the path's last state is, if that is not in the store.
	MovedTo string         `json:"moved_to,omitempty"`
	Reason  restore.Reason `json:"reason,omitempty"`
	Detail  string         `json:"detail,omitempty"`
	Remedy  string         `json:"remedy,omitempty"`
	// Package is the package run whose change the step takes back.
	Package entry.PackageRun `json:"package,omitempty"`
}

func verb(step *restore.Step) string {
	switch {
	case step.Action() == restore.Remove:
		return "remove"
	case step.Action() == restore.Adjust:
		return "adjust"
	case step.Have.Kind == entry.Absent:
		return "create"
	}
	return "replace"
}

func newStepJSON(step *restore.Step) stepJSON {
	return stepJSON{
		pathJSON: newPathJSON(step.Path), Action: verb(step), What: entry.Describe(step.Have, step.Want),
		From: step.From, Saved: step.Saved, Package: step.Package, SetsAside: step.SetsAside(),
	}
}

func (s *session) printLeftoversJSON(action string, leftovers []restore.Leftover) {
	for _, left := range leftovers {
		printJSON(s.out, stepJSON{pathJSON: newPathJSON(left.Path), Action: action, Reason: left.Reason, Detail: left.Detail, Remedy: left.Remedy()})
	}
}

// printPlan lists a plan whole, or else its most important steps.
func (s *session) printPlan(plan *restore.Plan, whole bool) {
	if s.JSON {
		for i := range plan.Steps {
			printJSON(s.out, newStepJSON(&plan.Steps[i]))
		}
	} else {
		s.printSteps(plan.Steps, whole)
	}
	s.printLeftovers(plan)
}

func (s *session) printSteps(steps []restore.Step, whole bool) {
	hidden, packaged := 0, 0
	for i := range steps {
		if steps[i].Package != "" {
			packaged++
		}
	}
	if !whole && s.stepsWithin(planLines, steps) < len(steps) {
		steps = slices.SortedStableFunc(slices.Values(steps), func(a, b restore.Step) int { return cmp.Compare(a.Tier, b.Tier) })
		shown := max(s.stepsWithin(planLines-1, steps), 1)
		steps, hidden = steps[:shown], len(steps)-shown
	}
	for i := range steps {
		rows, _ := s.stepRows(&steps[i])
		s.out.printRows(rows)
	}
	if hidden > 0 {
		s.out.line("and %d more; --dry-run lists them all", hidden)
	}
	if packaged > 0 {
		s.out.say("note: package runs changed %s here; the packages themselves stay as they are", count(packaged, "path"))
	}
}

// stepsWithin returns how many of the first steps fit in so many rows of the screen.
func (s *session) stepsWithin(room int, steps []restore.Step) int {
	for i := range steps {
		_, height := s.stepRows(&steps[i])
		if room -= height; room < 0 {
			return i
		}
	}
	return len(steps)
}

// stepRows puts details that do not fit under the path, and a path that does not under the verb.
func (s *session) stepRows(step *restore.Step) (rows []string, height int) {
	const pathColumn = len("replace  ")
	kind := step.Want.Kind
	var details []chunk
	switch step.Action() {
	case restore.Remove:
		kind = step.Have.Kind
	case restore.Adjust:
		details = []chunk{{"  " + string(entry.Describe(step.Have, step.Want)), cyan}}
	case restore.Write:
		if !step.Drafted() {
			details = []chunk{{"  from " + step.From.String(), cyan}}
		}
	}
	if step.SetsAside() {
		details = append(details, chunk{"  (what is there is set aside)", cyan})
	}
	if step.Package != "" {
		details = append(details, chunk{"  (changed by " + printable.Line(step.Package.Manager()) + ")", cyan})
	}
	action, path, indent := verb(step), displayPath(step.Path, kind), pathColumn
	if s.out.overflows(pathColumn + s.out.measure(path)) {
		indent = 2
	}
	return s.out.flow(indent, append([]chunk{{text: action}, {text: strings.Repeat(" ", pathColumn-len(action)) + path}}, details...)...)
}

func (s *session) printLeftovers(plan *restore.Plan) {
	defer s.printStranded(plan.Stranded)
	if s.JSON {
		s.printLeftoversJSON("kept", plan.Kept)
		s.printLeftoversJSON("left", plan.Leftovers)
		return
	}
	for _, line := range slices.Concat(s.leftoverLines("kept", plan.Kept), s.leftoverLines("not restored", plan.Leftovers)) {
		s.out.say("%s", line)
	}
}

// printStranded warns of account files that no longer agree with each other.
func (s *session) printStranded(stranded restore.Stranded) {
	if len(stranded.Paths) == 0 {
		return
	}
	remedy := append([]string{"restore", "--at", stranded.Point.String()}, stranded.Paths...)
	if s.JSON {
		for _, path := range stranded.Paths {
			printJSON(s.out, stepJSON{pathJSON: newPathJSON(path), Action: "kept", Reason: restore.OutOfStep, Detail: stranded.With, Remedy: s.command(remedy...)})
		}
		return
	}
	s.printLines([]line{
		{label: "warning: ", text: fmt.Sprintf("%s changed together with %s, and will not match it", strings.Join(stranded.Paths, ", "), stranded.With)},
		{label: "  run: ", text: s.command(remedy...), overflow: unbroken},
	})
}

// leftoverLines gives each reason once, then its paths, then the commands that
// make them good.
func (s *session) leftoverLines(title string, leftovers []restore.Leftover) []string {
	return s.leftoverLinesUpTo(leftoverLimit, title, leftovers)
}

// leftoverLinesUpTo lists at most limit paths for each reason.
func (s *session) leftoverLinesUpTo(limit int, title string, leftovers []restore.Leftover) []string {
	var (
		lines   []string
		reasons []restore.Reason
	)
	byReason := map[restore.Reason][]restore.Leftover{}
	for _, left := range leftovers {
		if byReason[left.Reason] == nil {
			reasons = append(reasons, left.Reason)
		}
		byReason[left.Reason] = append(byReason[left.Reason], left)
	}
	for _, reason := range reasons {
		group := byReason[reason]
		subject := "each"
		if len(group) == 1 {
			subject = "it"
		}
		lines = append(lines, fmt.Sprintf("%s, as %s %s:", title, subject, reason))
		for i, left := range group {
			if i == limit {
				lines = append(lines, fmt.Sprintf("  and %d more; --json lists them all", len(group)-i))
				break
			}
			chunks := []chunk{{text: "  " + printable.Line(left.Path)}}
			if left.Detail != "" {
				chunks = append(chunks, chunk{text: " (" + printable.Line(left.Detail) + ")"})
			}
			rows, _ := s.out.flow(4, chunks...)
			lines = append(lines, rows...)
		}
		for _, remedy := range restore.Remedies(group) {
			lines = append(lines, "  run: "+s.onMachine(remedy))
		}
	}
	return lines
}

// onMachine says where to run a command, if not here.
func (s *session) onMachine(command string) string {
	if command == "" || s.machine.Root.Live() {
		return command
	}
	return command + "  # on that machine"
}

func (s *session) printDryRun(plan *restore.Plan) {
	if len(plan.Steps) == 0 && !s.JSON {
		s.printNothingToDo(plan)
	}
	s.printPlan(plan, true)
	if len(plan.Steps) == 1 {
		s.printStepDiff(&plan.Steps[0])
	}
	if len(plan.Steps) > 0 && !s.JSON {
		s.remark("dry run: %s would change", count(len(plan.Steps), "path"))
	}
}

// printStepDiff shows on a terminal what one step does. It is a courtesy, which
// must not make a restore that worked look as if it had failed.
func (s *session) printStepDiff(step *restore.Step) {
	if !s.out.terminal || s.JSON {
		return
	}
	view, err := s.read()
	if err != nil {
		return
	}
	defer view.Close()
	before := changes.Version{Entry: entry.Entry{ID: step.Saved, Path: step.Path, State: step.Have}}
	if step.Saved == 0 && step.Have.Kind == entry.File {
		if before.Content, _ = s.machine.Root.ReadFile(step.Path, step.Have.Size); entry.Sum(before.Content) != step.Have.Hash {
			return
		}
	}
	after := changes.Version{Entry: entry.Entry{ID: step.From, Path: step.Path, State: step.Want}}
	if step.Drafted() {
		if after.Content, err = step.Content(); err != nil {
			return
		}
	}
	if diff, err := s.gate(view, false).Compare(step.Path, before, after); err == nil {
		_ = printDiff(s.out, diff) // a write error sticks in s.out
	}
}
