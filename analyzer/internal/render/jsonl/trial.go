package jsonl

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/reload"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
)

type trialJSON struct {
	ID       trial.ID    `json:"id"`
	State    trial.State `json:"state"`
	Kind     string      `json:"kind,omitempty"`
	Message  string      `json:"message,omitempty"`
	Paths    []string    `json:"paths,omitempty"`
	Point    entry.ID    `json:"point"`
	By       string      `json:"by"`
	Began    string      `json:"began"`
	Deadline string      `json:"deadline,omitempty"`
	Reboot   bool        `json:"reboot,omitempty"`
	Reloads  []string    `json:"reloads,omitempty"`
	// Unrevertable is known only when it is armed.
	Unrevertable []stepJSON `json:"unrevertable,omitempty"`

	Ended     string        `json:"ended,omitempty"`
	EndedBy   string        `json:"ended_by,omitempty"`
	Cause     trial.Cause   `json:"cause,omitempty"`
	Changed   int           `json:"changed,omitempty"`
	Sets      []string      `json:"sets,omitempty"`
	Kept      []stepJSON    `json:"kept,omitempty"`
	Left      []stepJSON    `json:"left,omitempty"`
	Displaced []stepJSON    `json:"displaced,omitempty"`
	Ran       []reload.Done `json:"ran,omitempty"`
	Effects   []string      `json:"effects,omitempty"`
	Reload    trial.Result  `json:"reload,omitzero"`
	Verify    trial.Result  `json:"verify,omitzero"`
	Rebooted  bool          `json:"rebooted,omitempty"`
}

func newTrial(t trial.Trial) trialJSON {
	end := t.End
	j := trialJSON{
		ID: t.ID, State: t.State, Kind: t.Kind, Message: string(t.Note), Paths: t.Paths, Point: t.Point,
		By: string(t.By), Began: timestamp(t.Began), Deadline: timestamp(t.Deadline), Reboot: t.Reboot, Reloads: t.Reloads,
		Ended: timestamp(end.Time), EndedBy: string(end.By), Cause: end.Cause, Changed: end.Paths,
		Kept: newLeftovers("kept", trial.Leftovers(end.Kept)), Left: newLeftovers("left", trial.Leftovers(end.Left)),
		Displaced: newLeftovers("displaced", trial.Leftovers(end.Displaced)),
		Ran:       end.Ran, Effects: end.Effects, Reload: end.Reload, Verify: end.Verify, Rebooted: end.Rebooted,
	}
	for _, set := range end.Sets {
		j.Sets = append(j.Sets, set.String())
	}
	return j
}

func newLeftovers(action string, leftovers []restore.Leftover) []stepJSON {
	var all []stepJSON
	for _, left := range leftovers {
		all = append(all, newLeftover(action, left))
	}
	return all
}

// Armed prints a new trial.
func (p *Printer) Armed(t app.Armed) {
	j := newTrial(t.Trial)
	j.Unrevertable = newLeftovers("left", t.Unrevertable)
	emit(p, j)
	p.Out.Flush() // The trial's command may be next.
}

// HowToEnd prints nothing, since it is advice for a person.
func (*Printer) HowToEnd(trial.Trial) {}

// TrialEnded prints a commit or an abort.
func (p *Printer) TrialEnded(t trial.Trial) {
	emit(p, newTrial(t))
	p.Out.Flush() // A reboot may be next.
}
