package render

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/action"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// mostLeftovers is how many paths are usually listed for one reason.
const mostLeftovers = 20

// Leftovers is a list of paths that a restore does not put back, and how to show it.
type Leftovers struct {
	Title string
	Paths []restore.Leftover
	// All lists every path, however many share a reason.
	All bool
	// NoRemedies leaves out the commands that make the paths good.
	NoRemedies bool
}

// LeftoverLines gives each reason once, then its paths, then the commands that make them good.
func (c *Console) LeftoverLines(list Leftovers) []string {
	var lines []string
	for _, group := range byReason(list.Paths) {
		subject := "each"
		if len(group) == 1 {
			subject = "it"
		}
		lines = append(lines, fmt.Sprintf("%s, as %s %s:", list.Title, subject, group[0].Reason))
		lines = append(lines, c.pathLines(group, list.All)...)
		if list.NoRemedies {
			continue
		}
		for _, remedy := range restore.Remedies(group) {
			lines = append(lines, "  run: "+c.OnMachine(remedy))
		}
	}
	return lines
}

// byReason groups leftovers in the order in which their reasons first appear.
func byReason(leftovers []restore.Leftover) [][]restore.Leftover {
	var groups [][]restore.Leftover
	places := map[restore.Reason]int{}
	for _, left := range leftovers {
		place, known := places[left.Reason]
		if !known {
			place = len(groups)
			places[left.Reason] = place
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], left)
	}
	return groups
}

func (c *Console) pathLines(group []restore.Leftover, all bool) []string {
	var lines []string
	for i, left := range group {
		if i == mostLeftovers && !all {
			return append(lines, fmt.Sprintf("  and %d more; --json lists them all", len(group)-i))
		}
		chunks := []term.Chunk{{Text: "  " + printable.Line(left.Path)}}
		if left.Detail != "" {
			chunks = append(chunks, term.Chunk{Text: " (" + printable.Line(left.Detail) + ")"})
		}
		lines = append(lines, c.Out.Flow(4, chunks...).Text...)
	}
	return lines
}

// DisplacedLines says where each path is that was moved aside rather than stored.
func (c *Console) DisplacedLines(displaced []restore.Displaced) []string {
	var lines []string
	for _, moved := range displaced {
		lines = append(lines, fmt.Sprintf("the previous %s is now %s", Path(moved.Path), Path(c.App.Machine.Root.HostPath(moved.To))))
	}
	return lines
}

// MoveBackLines says how to get back what was moved aside, which no undo does.
func (c *Console) MoveBackLines(displaced []restore.Displaced) []string {
	switch len(displaced) {
	case 0:
		return nil
	case 1:
		root, moved := c.App.Machine.Root, displaced[0]
		command := printable.Command("mv", "-T", root.HostPath(moved.To), root.HostPath(moved.Path))
		return []string{"to get the previous file back: " + term.Tied(command)}
	}
	return []string{"to get a previous file back, move it to its old name"}
}

// RecoveryLines says how an interrupted restore was brought to an end.
func (c *Console) RecoveryLines(recovery restore.Recovery) []string {
	set := recovery.Set.String()
	paths := Count(recovery.Paths-len(recovery.Leftovers), "path")
	var line string
	switch recovery.Side {
	case restore.New:
		line = fmt.Sprintf("finished the interrupted restore %s: %s, all new; to take it back: %s", set, paths, c.Inline("undo", set))
	case restore.Old:
		line = fmt.Sprintf("took back the interrupted restore %s: %s, all old", set, paths)
	default:
		line = fmt.Sprintf("left the interrupted restore %s alone: it was begun on another machine; to forget it: %s", set, c.Inline("recover", "--abandon"))
	}
	left := c.LeftoverLines(Leftovers{Title: "left", Paths: recovery.Leftovers})
	return slices.Concat([]string{line}, c.DisplacedLines(recovery.Displaced), left)
}

// StrandedRemedy returns the command that brings account files back into step.
func (c *Console) StrandedRemedy(stranded restore.Stranded) string {
	return c.Action(action.Restore{Target: action.ToPoint{Point: stranded.Point.String(), Paths: stranded.Paths}})
}

// Verb says what a step does to its path.
func Verb(step *restore.Step) string {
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
