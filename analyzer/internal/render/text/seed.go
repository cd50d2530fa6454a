package text

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/render"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/term"
	"smartconfig/analyzer/internal/when"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// Exported says what an export left out, and gives the hash that its import needs.
func (p *Printer) Exported(e app.Exported) {
	p.printLeftOut(e.LeftOut)
	p.Out.Line("exported %s at entry %v to %s", render.Count(e.Paths, "path"), e.Point, printable.Line(e.File))
	p.Out.Line("sha256 %x", e.Hash[:])
	p.Out.Line("length %d", e.Length)
}

// printLeftOut takes sorted paths, and lets a directory stand for what is left out
// with it. All are listed, since each may be something to bring over by hand.
func (p *Printer) printLeftOut(leftOut []restore.Leftover) {
	reasons := map[string]restore.Reason{}
	outermost := slices.DeleteFunc(slices.Clone(leftOut), func(left restore.Leftover) bool {
		dir, _ := entry.Split(left.Path)
		reasons[left.Path] = left.Reason
		return reasons[dir] == left.Reason
	})
	p.listLeftovers(render.Leftovers{Title: "left out", Paths: outermost, All: true})
}

// Proposed implements app.SeedSink. The steps come last, next to the question.
func (p *Printer) Proposed(s app.Proposed) {
	p.printLeftOut(s.Plan.Kept)
	p.listLeftovers(render.Leftovers{Title: "copied without it", Paths: s.Stripped})
	p.listLeftovers(render.Leftovers{Title: "in the way", Paths: s.Plan.Leftovers})
	if s.ListsSteps {
		p.printSteps(s.Plan.Steps, s.DryRun || !p.CanAsk())
	}
}

// Matched implements app.SeedSink.
func (p *Printer) Matched(origin seed.Origin) {
	p.Out.Line("nothing to do: all that can be copied already matches %s", printable.Line(origin.String()))
}

// Placed implements app.SeedSink.
func (p *Printer) Placed(s app.Placed) {
	defer p.Out.Flush() // The verify command may be next.
	p.Out.PrintLines(term.Line{
		Text: fmt.Sprintf("seeded %s from %s, as trial %s", render.Count(len(s.Outcome.Steps), "path"), printable.Line(s.Origin.String()), s.ID),
	})
	p.Out.Line("to see what changed: %s", p.Command("show", s.Outcome.Set.String()))
	p.printEffects(s.Effects)
	if s.Verify == "" {
		p.printHowToEndSeed(s)
	}
	p.printReloads(s.Armed)
}

func (p *Printer) printHowToEndSeed(s app.Placed) {
	p.Out.Line("to keep it: %s", p.Command("commit", string(s.ID)))
	p.Out.Line("to put everything back: %s", p.Command("abort", string(s.ID)))
	if s.Deadline.IsZero() {
		p.Out.Line("unless it is committed, that machine's next boot aborts it")
		return
	}
	p.Out.Line("unless it is committed, it is aborted at %s, or at the next boot", when.Second(s.Deadline))
}
