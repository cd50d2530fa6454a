package cli

import (
	"fmt"

	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/printable"
)

// seedStatusJSON is the latest seed.
type seedStatusJSON struct {
	seed.Origin
	Trial trial.ID    `json:"trial"`
	By    string      `json:"by"`
	Time  string      `json:"time"`
	State trial.State `json:"state"`
	Cause trial.Cause `json:"cause,omitempty"`
	// InForce is the last one that was kept, if that is an earlier one.
	InForce *seedStatusJSON `json:"in_force,omitempty"`
}

// seedings passes over an error, since damage to the store is reported by itself.
func (r *report) seedings() []seed.Seeding {
	if r.View == nil {
		return nil
	}
	latest, _ := seed.Latest(r.machine, r.View)
	return latest
}

func (r *report) seedJSON() (latest seedStatusJSON) {
	for i, s := range r.seedings() {
		j := seedStatusJSON{s.Origin, s.Trial.ID, string(s.Trial.By), jsonTime(s.Trial.Began), s.Trial.State, s.Trial.End.Cause, nil}
		if i == 0 {
			latest = j
		} else {
			latest.InForce = &j
		}
	}
	return latest
}

func (r *report) seedLines() (lines []line) {
	for _, s := range r.seedings() {
		end := string(s.Trial.State)
		switch {
		case s.Trial.State == trial.Open:
			end = "on trial"
		case s.Trial.End.Cause != "":
			end += " (" + string(s.Trial.End.Cause) + ")"
		case s.Trial.State == trial.Committed && !s.Took():
			end += ", with nothing placed"
		}
		text := fmt.Sprintf("from %v, by %s on %s: %s", s.Origin, s.Trial.By, minute(s.Trial.Began), end)
		lines = append(lines, line{label: "seed     ", text: printable.Line(text)})
	}
	return lines
}
