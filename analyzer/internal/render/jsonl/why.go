package jsonl

import (
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/analyzer/internal/why"
)

type whyJSON struct {
	Verdict  why.Verdict `json:"verdict"`
	Obstacle string      `json:"obstacle,omitempty"`
	Status   int         `json:"status,omitempty"`
	TimedOut bool        `json:"timed_out,omitempty"`
	Output   string      `json:"output,omitempty"`
	causeJSON
	Others    []causeJSON  `json:"others,omitempty"`
	With      causeJSON    `json:"with,omitzero"`
	Fix       string       `json:"fix,omitempty"`
	Proven    bool         `json:"proven"`
	Discards  int          `json:"discards,omitempty"`
	Discarded []changeJSON `json:"discarded,omitempty"`
	Suspects  []changeJSON `json:"suspects,omitempty"`
	Searched  int          `json:"searched"`
	Runs      int          `json:"runs"`
	FoundIn   int          `json:"found_in,omitempty"`
}

type causeJSON struct {
	Cause        changeJSON `json:"cause,omitzero"`
	Swept        int        `json:"swept,omitempty"`
	Lines        []int      `json:"lines,omitempty"`
	RemovedLines []int      `json:"removed_lines,omitempty"`
}

// Why prints an answer as one object.
func (p *Printer) Why(a *why.Answer) {
	j := whyJSON{
		Verdict: a.Verdict, Status: a.Present.Status, TimedOut: a.Present.TimedOut, Output: string(a.Present.Output),
		Fix: p.Action(a.Fix.Action), Proven: a.Fix.Proven(), Discards: len(a.Fix.Discards), Discarded: newChanges(a.Fix.Discards),
		Suspects: newSuspects(a.Suspects), Searched: a.Changes, Runs: a.Runs, FoundIn: a.Finding,
	}
	if a.Obstacle != nil {
		j.Obstacle = a.Obstacle.Error()
	}
	if len(a.Causes) > 0 {
		j.causeJSON = newCause(a.Causes[0])
		for _, other := range a.Causes[1:] {
			j.Others = append(j.Others, newCause(other))
		}
	}
	if a.Partner != nil {
		j.With = newCause(*a.Partner)
	}
	emit(p, j)
}

func newCause(cause why.Cause) causeJSON {
	j := causeJSON{Cause: newChange(cause.Change), Swept: cause.Swept()}
	for _, line := range cause.Lines {
		if line.Op == textdiff.Added {
			j.Lines = append(j.Lines, line.New+1)
		} else {
			j.RemovedLines = append(j.RemovedLines, line.Old+1)
		}
	}
	return j
}

func newSuspects(events []diagnose.Event) []changeJSON {
	var suspects []changeJSON
	for _, event := range events {
		suspects = append(suspects, newChange(event.Change))
	}
	return suspects
}
