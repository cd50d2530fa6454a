package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// The labels of a fault's lines are of one width.
const (
	blockerLabel = "BLOCKER  "
	warningLabel = "warning  "
	causeLabel   = "  cause  "
	fixLabel     = "  fix    "
	noLabel      = "         "
)

func (r *report) faultLines(f *diagnose.Fault, d detail) (lines []line) {
	shown := min(d.findings, len(f.Findings))
	for _, finding := range f.Findings[:shown] {
		l := line{label: warningLabel, labelShade: yellow, text: describeFinding(finding)}
		if finding.Severity == check.Blocker {
			l.label, l.labelShade = blockerLabel, bold+";"+red
		}
		lines = append(lines, l)
	}
	if hidden := len(f.Findings) - shown; hidden > 0 {
		lines[shown-1].text += fmt.Sprintf(" (and %d more)", hidden)
	}
	if r.View != nil {
		lines = append(lines, line{label: causeLabel, text: r.describeCause(f)})
	}
	if d.excerpt > 0 && f.Cause != nil {
		lines = append(lines, firstChanged(r.excerpt(f), d.excerpt)...)
	}
	if f.Cause != nil && f.Cause.Recorded() && f.Cause.After.ID <= r.Good.Point && f.Findings[0].Absence {
		lines = append(lines, line{label: noLabel, text: "That was before the last good boot, so a disk or a package may have gone since."})
	}
	if command := r.fixCommand(f.Fix); command != "" {
		lines = append(lines, line{label: fixLabel, labelShade: green, text: command, shade: bold, overflow: unbroken})
	}
	if len(f.Fix.Discards) > 0 {
		lines = append(lines, line{label: noLabel, text: fmt.Sprintf("That %s. To mend it by hand: %s",
			describeDiscards(f, d.discards), r.inline("edit", f.Findings[0].Path))})
	}
	return lines
}

// terseLine is the least that is said of a blocker: where it is, and its fix.
func (r *report) terseLine(f *diagnose.Fault) line {
	text := describePlace(f.Findings[0])
	if command := r.fixCommand(f.Fix); command != "" {
		text += "  fix: " + command
	}
	if n := len(f.Fix.Discards); n > 0 {
		text += "  # and " + count(n, "other change")
	}
	return line{label: blockerLabel, labelShade: bold + ";" + red, text: text, overflow: unbroken}
}

// describeDiscards names the newest of the other changes that a fix takes back.
func describeDiscards(f *diagnose.Fault, most int) string {
	all := f.Fix.Discards
	earlier := max(len(all)-most, 0)
	var names []string
	if earlier > 0 {
		names = append(names, fmt.Sprint(earlier, " earlier"))
	}
	for _, c := range all[earlier:] {
		name := "one not yet recorded"
		if c.Recorded() {
			name = "entry " + c.After.ID.String()
		}
		if c.After.Path != f.Findings[0].Path {
			name += " to " + c.After.Path
		}
		names = append(names, strings.TrimSpace(name+" "+byLine(c.After.By)))
	}
	return printable.Line(fmt.Sprintf("also takes back %s (%s)", count(len(all), "other change"), strings.Join(names, ", ")))
}

func describeFinding(f check.Finding) string { return tied(describePlace(f)) + ": " + f.Message }

func describePlace(f check.Finding) string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", printable.Line(f.Path), f.Line)
	}
	return printable.Line(f.Path)
}

// describeCause quotes nothing from a file, nor an entry's message.
func (r *report) describeCause(f *diagnose.Fault) string {
	if f.Cause == nil {
		return "no change in history explains it"
	}
	after := f.Cause.After
	var words []string
	if f.Cause.Recorded() {
		words = append(words, "entry "+after.ID.String()+":")
	}
	if after.Path != f.Findings[0].Path || f.Swept > 0 {
		words = append(words, after.Path)
	}
	what := string(f.Cause.What().And(f.Cause.Also()))
	if f.Swept > 0 {
		if words = append(words, "and "+count(f.Swept, "other path")); after.Kind != entry.Absent && f.Cause.Before.SameContent(after.State) {
			what = "had their mode or owner changed"
		}
	}
	words = append(words, what, byLine(after.By))
	switch {
	case after.Time.IsZero():
	case after.Note == entry.WhileNotWatching || after.Note == entry.FoundByRescan:
		words = append(words, "some time before "+minute(after.Time))
	case r.lasting:
		words = append(words, "on "+minute(after.Time))
	default:
		words = append(words, "on "+minute(after.Time), "("+r.ago(after.Time)+")")
	}
	text := printable.Line(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	if !f.Cause.Recorded() {
		text += ", not yet recorded"
	}
	return text
}

func minute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (s *session) ago(t time.Time) string {
	if s.now.Sub(t).Abs() < time.Minute {
		return "just now"
	}
	return humanize.RelTime(t, s.now, "ago", "from now")
}

// excerpt returns the lines that a fault's cause changed, masked, starting with
// the run of them that is nearest to the finding.
func (r *report) excerpt(f *diagnose.Fault) []line {
	if lines, known := r.excerpts[f]; known || f.Swept > 0 && f.Cause.After.Kind == entry.Absent {
		return lines
	}
	cause := f.Cause
	before, after := changes.Version{Entry: cause.Before.Entry}, changes.Version{Entry: cause.After, Content: cause.Content}
	diff, err := r.gate(r.View, false).Compare(cause.After.Path, before, after)
	if err != nil {
		return nil // the cause and the fix stand without it
	}
	var lines []line
	nearest, runStart := 0, 0
	for l := range diff.Lines() {
		if l.Op == textdiff.Context {
			runStart = len(lines)
			continue
		}
		if finding := f.Findings[0]; finding.Path == cause.After.Path && l.New >= 0 && l.New < finding.Line {
			nearest = max(runStart, len(lines)-1)
		}
		text := strings.Join(strings.FieldsFunc(string(l.Text()), func(c rune) bool { return c == ' ' || c == '\t' }), " ")
		lines = append(lines, line{label: noLabel, text: string(l.Op) + " " + printable.Line(text), shade: opColor(l.Op), overflow: cut})
	}
	r.excerpts[f] = slices.Concat(lines[nearest:], lines[:nearest])
	return r.excerpts[f]
}

// firstChanged keeps the first of some changed lines, and counts the rest.
func firstChanged(lines []line, most int) []line {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], line{label: noLabel, text: "and " + count(len(lines)-most, "more changed line")})
}
