package text

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/render"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// Verified prints what sc fsck found.
func (p *Printer) Verified(report app.Verified) {
	p.printProblems("damaged", report.Problems)
	if !report.Troubled() {
		p.printSound(report.Report)
		return
	}
	p.Out.Line("found %s", render.Count(len(report.Problems), "problem"))
	p.Remark("hint: %s", hint.Run("fsck", "--repair"))
}

// Repaired prints what a repair found, and what it could not save.
func (p *Printer) Repaired(result app.Repaired) {
	p.printProblems("damaged", result.Damage())
	for _, span := range result.LostEntries {
		p.Out.Line("lost: %v: no copy survived", span)
	}
	p.printProblems("lost", result.OtherLosses())
	switch {
	case len(result.Problems) == 0:
		p.printSound(result.Report)
	case result.Troubled():
		p.Out.Line("repaired the store, but for what is listed as lost")
	default:
		p.Out.Line("repaired the store; nothing was lost")
	}
	if result.Originals != "" {
		p.Out.Line("the damaged files are in %s", printable.Line(result.Originals))
	}
	if result.Troubled() {
		p.Remark("hint: %s", hint.Run("snapshot").Which("stores again whatever is still on the disk"))
	}
}

func (p *Printer) printSound(report *store.Report) {
	p.Out.Line("no problems in %s and %s", render.Count(report.Entries, "entry"), render.Count(report.Objects, "object"))
}

func (p *Printer) printProblems(finding string, problems []store.Problem) {
	for _, problem := range problems {
		message := printable.Line(problem.Message)
		if problem.Entry == 0 {
			p.Out.Say("%s: %s", finding, message)
			continue
		}
		p.Out.Say("%s: entry %v, %s: %s", finding, problem.Entry, printable.Line(problem.Path), message)
	}
}
