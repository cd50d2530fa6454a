package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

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
	lasting bool
	// These are looked up once, however many layouts are tried.
	excerpts map[*diagnose.Fault][]line
	notices  func() []notice
	replicas func() replicaReport
}

func (s *session) newReport(d *diagnose.Diagnosis) *report {
	for _, fault := range d.Faults {
		for i, finding := range fault.Findings {
			fault.Findings[i] = s.gated(finding)
		}
	}
	r := &report{session: s, Diagnosis: d, excerpts: map[*diagnose.Fault][]line{}}
	r.replicas = sync.OnceValue(r.judgeReplicas)
	r.notices = sync.OnceValue(r.findNotices)
	return r
}

// newPublicReport is for the journal, the login notice and the console, which others
// than root can read. It takes what came from files and entries' messages out of d.
func (s *session) newPublicReport(d *diagnose.Diagnosis) *report {
	for _, f := range d.Faults {
		for i := range f.Findings {
			f.Findings[i].Message = f.Findings[i].PublicMessage()
		}
	}
	for i := range d.Changes {
		d.Changes[i].After.Message = ""
	}
	return s.newReport(d)
}

// detail is how many of each thing a report shows. Of the blockers, faults are
// told in full, and terse more get a line each.
type detail struct{ faults, terse, warnings, findings, excerpt, discards, changes, troubles int }

var everything = detail{
	faults: math.MaxInt, warnings: math.MaxInt, findings: math.MaxInt, excerpt: 20,
	discards: math.MaxInt, changes: math.MaxInt, troubles: math.MaxInt,
}

// fit returns the fullest layout that takes no more than some rows. What matters
// least goes first: ordinary changes, changed lines, warnings, then all but the
// place and the fix of the later blockers.
func (r *report) fit(rows int, layout func(*report, detail) []line) []line {
	const most = 16
	blocking := r.blocking()
	d := detail{faults: min(blocking, most), terse: rows, warnings: most, findings: 3, excerpt: 6, discards: 3, changes: most, troubles: 6}
	fits := func() bool { return r.height(layout(r, d)) <= rows }
	for _, economy := range []struct {
		of    *int
		floor int
	}{
		{&d.changes, 3}, {&d.excerpt, 2}, {&d.findings, 1}, {&d.changes, 0}, {&d.troubles, 2}, {&d.warnings, max(2-blocking, 0)},
		{&d.faults, 2}, {&d.excerpt, 0}, {&d.warnings, max(1-blocking, 0)}, {&d.faults, 1}, {&d.troubles, 1}, {&d.faults, 0},
	} {
		for *economy.of > economy.floor && !fits() {
			*economy.of--
		}
	}
	// If even a line each is too much, the first is told in full and the last are counted.
	for d.terse > 0 && !fits() {
		d.faults, d.terse = 1, d.terse-1
	}
	// Leaving out a fault may have made room for lesser things again.
	for _, more := range []*int{&d.excerpt, &d.excerpt, &d.changes, &d.changes, &d.changes} {
		if *more++; !fits() || more == &d.changes && d.faults < blocking {
			*more--
		}
	}
	return layout(r, d)
}

// blocking counts the faults that block, which come first.
func (r *report) blocking() (n int) {
	for n < len(r.Faults) && r.Faults[n].Blocks() {
		n++
	}
	return n
}

func (r *report) lines(d detail) []line {
	return paragraphs(slices.Concat(r.faultParagraphs(d), [][]line{r.trialLines(), r.changeLines(d.changes), r.recordingLines(d.troubles)}))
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
	blockers, warnings := r.Faults[:r.blocking()], r.Faults[r.blocking():]
	full, warned := min(d.faults, len(blockers)), min(d.warnings, len(warnings))
	for i := range full {
		all = append(all, r.faultLines(&blockers[i], d))
	}
	var terse []line
	for i := range min(d.terse, len(blockers)-full) {
		terse = append(terse, r.terseLine(&blockers[full+i]))
	}
	if len(terse) > 0 {
		all = append(all, terse)
	}
	for i := range warned {
		all = append(all, r.faultLines(&warnings[i], d))
	}
	var hidden []string
	if n := len(blockers) - full - len(terse); n > 0 {
		hidden = append(hidden, count(n, "more problem"))
	}
	if n := len(warnings) - warned; n > 0 {
		hidden = append(hidden, count(n, "warning"))
	}
	if last := &all[len(all)-1]; len(hidden) > 0 {
		*last = append(*last, line{text: strings.Join(hidden, " and ") + " not shown; to see all: " + r.inline("status", "--all"), shade: bold})
	}
	return all
}

func (r *report) verdict() []line {
	lines := []line{{text: "Nothing was found that would stop a boot or a login.", shade: green}}
	if blocking := r.blocking(); blocking > 0 {
		lines[0] = line{text: count(blocking, "problem") + " would stop this machine from booting or letting you in.", shade: bold + ";" + red}
	}
	if r.Last.Verdict == boots.Bad {
		lines = append(lines, line{text: fmt.Sprintf("The boot of %s went wrong: %s.", minute(r.Last.Time), printable.Line(r.Last.Reason)), shade: yellow})
	} else if running, _ := boots.RunningID(); r.Last.Number != 0 && r.Last.Verdict == "" && r.Last.ID != running {
		lines = append(lines, line{text: "The boot of " + minute(r.Last.Time) + " was not seen to finish.", shade: yellow})
	}
	return lines
}
