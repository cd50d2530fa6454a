package jsonl

import (
	"slices"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/render"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// damageJSON is one thing that is damaged or lost.
type damageJSON struct {
	Finding string   `json:"finding"`
	ID      entry.ID `json:"id,omitempty"`
	LastID  entry.ID `json:"last_id,omitempty"`
	*pathJSON
	Message string `json:"message"`
}

// fsckJSON follows the damage.
type fsckJSON struct {
	Entries    int    `json:"entries"`
	Objects    int    `json:"objects"`
	Problems   int    `json:"problems"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Repaired   bool   `json:"repaired,omitempty"`
	Originals  string `json:"originals,omitempty"`
}

// Verified prints what sc fsck found.
func (p *Printer) Verified(r app.Verified) {
	p.printProblems("damaged", r.Problems)
	emit(p, fsckJSON{Entries: r.Entries, Objects: r.Objects, Problems: len(r.Problems), Unfinished: r.Unfinished})
}

// Repaired prints what a repair found, and what it could not save.
func (p *Printer) Repaired(r app.Repaired) {
	p.printProblems("damaged", r.Damage())
	for _, span := range r.LostEntries {
		emit(p, damageJSON{Finding: "lost", ID: span.First, LastID: span.Last, Message: "no copy survived"})
	}
	p.printProblems("lost", r.OtherLosses())
	emit(p, fsckJSON{Entries: r.Entries, Objects: r.Objects, Problems: len(r.Problems), Repaired: len(r.Problems) > 0, Originals: r.Originals})
}

func (p *Printer) printProblems(finding string, problems []store.Problem) {
	for _, problem := range problems {
		j := damageJSON{Finding: finding, ID: problem.Entry, Message: problem.Message}
		if problem.Entry != 0 {
			j.pathJSON = new(newPath(problem.Path))
		}
		emit(p, j)
	}
}

type lossJSON struct {
	Action string `json:"action"`
	pathJSON
	Entries  int `json:"entries"`
	Contents int `json:"contents"`
}

// Erasure prints what a plan takes from each path.
func (p *Printer) Erasure(plan app.Erasure) {
	for _, loss := range plan.Losses {
		emit(p, lossJSON{render.ErasureVerb(plan), newPath(loss.Path), loss.Entries, loss.Contents})
	}
}

// Pruned sums up a prune.
func (p *Printer) Pruned(r app.Pruned) {
	emit(p, struct {
		Entries    int   `json:"entries"`
		Contents   int   `json:"contents"`
		SizeBefore int64 `json:"size_before"`
		Size       int64 `json:"size"`
		MaxSize    int64 `json:"max_size"`
		DryRun     bool  `json:"dry_run,omitempty"`
	}{r.Total.Entries, r.Total.Contents, r.SizeBefore, r.Size, r.Most, r.DryRun})
}

// Purged sums up a purge, and names what is beyond its reach.
func (p *Printer) Purged(r app.Purged) {
	for _, holder := range slices.Concat(r.Holders, r.Sharers) {
		emit(p, struct {
			Action string `json:"action"`
			pathJSON
		}{"keep", newPath(holder)})
	}
	emit(p, struct {
		Entries  int    `json:"entries"`
		Contents int    `json:"contents"`
		Rule     string `json:"rule,omitempty"`
		DryRun   bool   `json:"dry_run,omitempty"`
	}{r.Total.Entries, r.Total.Contents, r.Rule, r.DryRun})
	for _, h := range r.Replicas {
		emit(p, struct {
			Action   string `json:"action"`
			Replica  string `json:"replica"`
			Chain    string `json:"chain"`
			Versions int    `json:"versions"`
		}{"keep", h.Destination, h.Chain, h.Versions})
	}
}
