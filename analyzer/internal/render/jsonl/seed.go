package jsonl

import (
	"encoding/hex"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
)

type exportJSON struct {
	Action string `json:"action"`
	pathJSON
	SHA256   string   `json:"sha256"`
	Length   int64    `json:"length"`
	Unpacked int64    `json:"unpacked"`
	Entry    entry.ID `json:"entry"`
	Paths    int      `json:"paths"`
}

// Exported prints what an export left out, and then its file.
func (p *Printer) Exported(e app.Exported) {
	p.printLeftovers("kept", e.LeftOut)
	emit(p, exportJSON{"done", newPath(e.File), hex.EncodeToString(e.Hash[:]), e.Length, e.Unpacked, e.Point, e.Paths})
}

// Proposed implements app.SeedSink.
func (p *Printer) Proposed(s app.Proposed) {
	p.printLeftovers("kept", s.Plan.Kept)
	p.printLeftovers("stripped", s.Stripped)
	p.printLeftovers("left", s.Plan.Leftovers)
	if s.ListsSteps {
		p.printSteps(s.Plan.Steps, nil)
	}
}

type seededJSON struct {
	Action string `json:"action"`
	Paths  int    `json:"paths"`
	seed.Origin
	Trial   trial.ID `json:"trial,omitempty"`
	Set     string   `json:"set,omitempty"`
	Effects []string `json:"effects,omitempty"`
}

// Matched implements app.SeedSink.
func (p *Printer) Matched(origin seed.Origin) { emit(p, seededJSON{Action: "done", Origin: origin}) }

// Placed implements app.SeedSink.
func (p *Printer) Placed(s app.Placed) {
	p.printSteps(s.Outcome.Steps, nil)
	emit(p, seededJSON{"done", len(s.Outcome.Steps), s.Origin, s.ID, s.Outcome.Set.String(), s.Effects})
	p.Out.Flush() // The verify command may be next.
}
