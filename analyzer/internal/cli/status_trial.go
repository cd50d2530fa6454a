package cli

import (
	"fmt"
	"time"

	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/printable"
)

// trialNews is how long after its abort a trial is still worth a line.
const trialNews = 24 * time.Hour

// shownTrial returns the open trial or else, since nobody may have seen it
// happen, one that was lately aborted. Its ID is empty if there is neither.
func (r *report) shownTrial() trial.Standing {
	if current, _ := trial.Current(r.machine); current != nil {
		return *current
	}
	t, _ := trial.Lookup(r.machine, r.View, "")
	if t.State == trial.Aborted && (t.End.By == "" || t.End.Troubled()) && r.now.Sub(t.End.Time).Abs() < trialNews {
		return trial.Standing{Trial: t}
	}
	return trial.Standing{}
}

func (r *report) trialJSON() (j trialStatusJSON) {
	if t := r.shownTrial(); t.ID != "" {
		j = newTrialJSON(t.Trial)
	}
	return j
}

func (r *report) trialLines() []line {
	t := r.shownTrial()
	first := line{label: "trial    ", labelShade: bold + ";" + yellow}
	switch t.State {
	case "":
		return nil
	case trial.Open:
		first.text = fmt.Sprintf("%s is open: %s began it at %s, over %s", t.ID, printable.Line(string(t.By)), clockTime(t.Began), describeCover(t.Trial))
		return []line{
			first, {label: noLabel, text: describeDeadline(t)},
			{label: "  keep   ", text: r.command("commit", string(t.ID)), overflow: unbroken},
			{label: "  revert ", text: r.command("abort"), overflow: unbroken},
		}
	case trial.Aborted:
		first.text = fmt.Sprintf("%s was aborted%s, %s: %s put back", t.ID, describeCause(t.Trial), minute(t.End.Time), count(t.End.Paths, "path"))
		return append([]line{first}, r.abortedLines(t.End)...)
	}
	first.text = fmt.Sprintf("%s is %s", t.ID, t.State)
	return []line{first}
}

func describeDeadline(t trial.Standing) string {
	switch {
	case t.Deadline.IsZero():
		return "it has no deadline, but reverts at the next boot"
	case t.Remaining <= 0:
		return "its deadline has passed"
	case t.Booted:
		return "it reverts and reboots in " + roughly(t.Remaining)
	case t.Reboot:
		return "it awaits its reboot, or else reverts in " + roughly(t.Remaining)
	}
	return "it reverts in " + roughly(t.Remaining)
}

func (r *report) abortedLines(end trial.End) (lines []line) {
	const most = 3
	for i, left := range asLeftovers(end.Left) {
		if i == most {
			lines = append(lines, line{label: noLabel, text: fmt.Sprintf("and %d more; to see all: %s", len(end.Left)-i, r.inline("status", "--json"))})
			break
		}
		lines = append(lines, line{label: "  left   ", labelShade: red, text: printable.Line(left.Error())})
	}
	displaced := r.displacedLines(asDisplaced(end.Displaced[:min(most, len(end.Displaced))]))
	for _, text := range append(displaced, describeRan(end.Ran)...) {
		lines = append(lines, line{label: noLabel, text: text})
	}
	for _, command := range []struct {
		name string
		trial.Result
	}{{"reload", end.Reload}, {"verify", end.Verify}} {
		if command.Failure != "" {
			lines = append(lines, line{label: noLabel, text: describeResult(command.name, command.Result)[0]})
		}
	}
	if !end.Rebooted {
		for _, command := range r.owedEffects(end) {
			lines = append(lines, line{label: "  apply  ", text: command, overflow: unbroken})
		}
	}
	if len(end.Sets) > 0 {
		lines = append(lines, line{label: "  see    ", text: r.command("show", end.Sets[0].String()), overflow: unbroken})
	}
	return lines
}

func (r *report) trialNotices() []notice {
	t, err := trial.Current(r.machine)
	switch {
	case err != nil:
		return []notice{{"trial unreadable", printable.Line(err.Error()), true, r.hint(err)}}
	case t == nil || t.Watched:
	case t.State != trial.Open:
		return []notice{{"trial unfinished", fmt.Sprintf("%s is %s, but not yet wound up", t.ID, t.State), true, r.command("recover")}}
	case !t.Deadline.IsZero():
		return []notice{{"trial unwatched", fmt.Sprintf("nothing holds the deadline of %s", t.ID), true, r.command("recover")}}
	}
	return nil
}

func (r *report) printTrialMetrics() {
	t := r.shownTrial()
	r.metric("trial_open", "1 while a trial is open.", gauge(t.State == trial.Open))
	r.metric("trial_troubled", "1 for a day after an abort that left something undone.", gauge(t.End.Troubled()))
	if t.State == trial.Open && !t.Deadline.IsZero() {
		r.timeMetric("trial_deadline_time_seconds", "When the open trial reverts.", r.now.Add(t.Remaining))
	}
}
