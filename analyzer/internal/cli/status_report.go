package cli

import (
	"fmt"
	"math"
	"slices"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/printable"
)

// report lays out a diagnosis for a person: the verdict, then each fault with
// its cause and fix, then the other changes, then how recording is going.
type report struct {
	*session
	*diagnose.Diagnosis
	// lasting is set for text that will be read later, when "just now" is no longer true.
	lasting  bool
	excerpts map[*diagnose.Fault][]line
}

func (s *session) newReport(d *diagnose.Diagnosis) *report {
	return &report{session: s, Diagnosis: d, excerpts: map[*diagnose.Fault][]line{}}
}

// detail is how many of each thing a report shows.
type detail struct{ faults, findings, excerpt, changes, troubles int }

var everything = detail{math.MaxInt, math.MaxInt, 20, math.MaxInt, math.MaxInt}

// fit returns the fullest layout that takes no more than some rows. What matters
// least goes first: ordinary changes, then changed lines, then the later faults.
func (r *report) fit(rows int, layout func(*report, detail) []line) []line {
	const most = 16
	d := detail{faults: min(len(r.Faults), most), findings: 3, excerpt: 6, changes: most, troubles: 6}
	for _, economy := range []struct {
		of    *int
		floor int
	}{{&d.changes, 3}, {&d.excerpt, 2}, {&d.findings, 1}, {&d.changes, 0}, {&d.troubles, 2}, {&d.faults, 2}, {&d.excerpt, 0}, {&d.faults, 1}, {&d.troubles, 1}} {
		for *economy.of > economy.floor && r.height(layout(r, d)) > rows {
			*economy.of--
		}
	}
	// Leaving out a fault may have made room for lesser things again.
	for _, more := range []*int{&d.excerpt, &d.excerpt, &d.changes, &d.changes, &d.changes} {
		if *more++; r.height(layout(r, d)) > rows {
			*more--
		}
	}
	return layout(r, d)
}

func (r *report) lines(d detail) []line {
	return paragraphs(slices.Concat(r.faultParagraphs(d), [][]line{r.changeLines(d.changes), r.recordingLines(d.troubles)}))
}

// paragraphs puts a blank line between those that are not empty.
func paragraphs(all [][]line) (lines []line) {
	for _, paragraph := range all {
		if len(lines) > 0 && len(paragraph) > 0 {
			lines = append(lines, line{})
		}
		lines = append(lines, paragraph...)
	}
	return lines
}

// faultParagraphs starts with the verdict.
func (r *report) faultParagraphs(d detail) [][]line {
	all := [][]line{r.verdict()}
	shown := min(d.faults, len(r.Faults))
	for i := range shown {
		all = append(all, r.faultLines(&r.Faults[i], d))
	}
	if hidden := len(r.Faults) - shown; hidden > 0 {
		more := fmt.Sprintf("%s not shown; to see all: %s", count(hidden, "more problem"), r.inline("status", "--all"))
		all[shown] = append(all[shown], line{text: more, shade: bold})
	}
	return all
}

func (r *report) verdict() []line {
	blocking := 0
	for i := range r.Faults {
		if r.Faults[i].Blocks() {
			blocking++
		}
	}
	lines := []line{{text: "Nothing was found that would stop a boot or a login.", shade: green}}
	if blocking > 0 {
		lines[0] = line{text: count(blocking, "problem") + " would stop this machine from booting or letting you in.", shade: bold + ";" + red}
	}
	if r.Last.Verdict == boots.Bad {
		lines = append(lines, line{text: fmt.Sprintf("The boot of %s went wrong: %s.", minute(r.Last.Time), printable.Line(r.Last.Reason)), shade: yellow})
	} else if running, _ := boots.RunningID(); r.Last.Number != 0 && r.Last.Verdict == "" && r.Last.ID != running {
		lines = append(lines, line{text: "The boot of " + minute(r.Last.Time) + " was not seen to finish.", shade: yellow})
	}
	return lines
}
