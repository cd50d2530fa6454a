package text

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"smartconfig/analyzer/internal/disks"
	"smartconfig/analyzer/internal/rescue"
	"smartconfig/analyzer/internal/status"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// rescueRows leaves room on a 24-line console for the machine's name and the menu.
const rescueRows = 14

// Systems implements rescue.Screen.
func (p *Printer) Systems(systems []*disks.System) {
	for i, s := range systems {
		number := p.Out.Paint(term.Bold, strconv.Itoa(i+1))
		p.Out.Line("  %s  %s, %s %s", number, printable.Line(rescue.Describe(s)), humanize.Bytes(s.Size), s.Type)
	}
}

// RescueReport implements rescue.Screen.
func (p *Printer) RescueReport(state *status.Report) {
	r := p.newReport(state)
	p.Out.Line("")
	p.Out.PrintLines(r.fit(rescueRows, r.rescueLines)...)
}

// rescueLines leaves out the recorder and the store's size, which mean nothing on a
// machine that is down, and the ordinary changes while there is a blocker.
func (r *report) rescueLines(d detail) []term.Line {
	headline := r.headline()
	if len(r.state.Faults) > 0 && r.state.Faults[0].Doubtful() {
		headline = term.Line{Text: "No fault is certain, but this change cannot be judged from here.", Color: term.BoldYellow}
	}
	paragraphs := [][]term.Line{r.faultsLines(headline, d)}
	if len(r.state.Blockers()) == 0 {
		paragraphs = append(paragraphs, r.changeLines(d.changes))
	}
	paragraphs = append(paragraphs, r.noticeLines(d.notices))
	if errors.Is(r.state.Recording.Unusable, store.ErrNoStore) {
		advice := fmt.Sprintf("If /var is a filesystem of its own, mount it on %s. If history is kept somewhere else, name that with --home.",
			printable.Line(r.App.Machine.Root.HostPath("/var")))
		paragraphs = append(paragraphs, []term.Line{{Text: advice}})
	}
	return term.Paragraphs(paragraphs...)
}

// Menu implements rescue.Screen. The suggestion gets a line, and the rest are set in two columns.
func (p *Printer) Menu(choices []rescue.Choice) {
	const column = 34
	label := func(c rescue.Choice) string { return "  " + p.Out.Paint(term.Bold, string(c.Key)) + "  " }
	p.Out.Line("")
	if first := choices[0]; first.Key == rescue.KeyFix {
		lead := "Fix it. "
		if first.Guess {
			lead = "Try this. "
		}
		p.Out.Line("%s%s", label(first), p.Out.Paint(term.BoldGreen, lead+printable.Line(first.Title)))
		choices = choices[1:]
	}
	for pair := range slices.Chunk(choices, 2) {
		var row strings.Builder
		for _, c := range pair {
			fmt.Fprintf(&row, "%s%-*s", label(c), column, printable.Line(c.Title))
		}
		p.Out.Line("%s", strings.TrimRight(row.String(), " "))
	}
}
