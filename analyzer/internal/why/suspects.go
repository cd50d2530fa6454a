package why

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/entry"
)

// mostSuspects bounds a list that nobody would read to its end.
const mostSuspects = 20

// clues are what can be known of a failure without trying anything.
type clues struct {
	command  []string
	output   []byte
	findings check.Findings
}

// rank returns each path's newest event, likeliest first. Among equals, the newer comes first.
func (c clues) rank(events []diagnose.Event) []diagnose.Event {
	weights := map[string]int{}
	var suspects []diagnose.Event
	for _, event := range events {
		path := event.After.Path
		if _, listed := weights[path]; !listed {
			weights[path] = c.weigh(path)
			suspects = append(suspects, event)
		}
	}
	slices.SortStableFunc(suspects, func(a, b diagnose.Event) int { return cmp.Compare(weights[b.After.Path], weights[a.After.Path]) })
	return suspects[:min(len(suspects), mostSuspects)]
}

func (c clues) weigh(path string) int {
	const inComplaint, inCommand, inFinding = 4, 2, 1
	weight := 0
	if bytes.Contains(c.output, []byte(path)) {
		weight += inComplaint
	}
	if c.isNamedInCommand(path) {
		weight += inCommand
	}
	if len(c.findings.AtLeast(check.Warning).Concerning(path)) > 0 {
		weight += inFinding
	}
	return weight
}

// isNamedInCommand takes /etc/ssh for sshd's, and /etc/nginx for nginx's.
func (c clues) isNamedInCommand(path string) bool {
	const shortestName = 3
	for word := range strings.FieldsSeq(strings.Join(c.command, " ")) {
		name := strings.TrimSuffix(baseName(word), "d")
		if len(name) >= shortestName && strings.Contains(path, "/"+name) {
			return true
		}
	}
	return false
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// untried returns the events that no view can take back.
func untried(events []diagnose.Event) []diagnose.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e diagnose.Event) bool {
		return !slices.ContainsFunc(e.All, func(c diagnose.Change) bool { return staysAsItIs(c.After.State, c.Before.State) })
	})
}

// isEditable reports whether an event has left a file that a person could mend by hand.
func isEditable(event diagnose.Event) bool { return event.After.Kind == entry.File }
