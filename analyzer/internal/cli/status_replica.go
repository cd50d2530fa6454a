package cli

import (
	"time"

	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// overdue is longer than the unit takes to push, and its timer to try again.
const overdue = time.Hour

// replicaState is how far one destination is behind the store.
type replicaState struct {
	replica.Cursor
	configured bool
	behind     int
	since      time.Time // of the oldest entry that it lacks
}

// replicas returns the configured destination first, then any other that has
// had a piece. A mistake in the settings is for the checks to report.
func (r *report) replicas() (states []replicaState, err error) {
	if r.View == nil {
		return nil, nil
	}
	cursors, err := replica.Cursors(r.machine.Home)
	settings, _ := r.settings()
	location, _ := r.configuredLocation(settings.Replica)
	if settings.Replica.Destination.IsSet() {
		states = append(states, replicaState{Cursor: replica.Cursor{Destination: store.Text(location.String())}, configured: true})
	}
	for _, cursor := range cursors {
		if string(cursor.Destination) == location.String() && len(states) > 0 {
			states[0].Cursor = cursor
		} else if cursor.Head.Number > 0 {
			states = append(states, replicaState{Cursor: cursor})
		}
	}
	for i := 0; i < len(states) && err == nil; i++ {
		states[i].behind, states[i].since, err = states[i].Lag(r.View)
	}
	return states, err
}

// replicaStatusJSON has an element for each destination.
type replicaStatusJSON []destinationJSON

type destinationJSON struct {
	Destination string      `json:"destination"`
	Configured  bool        `json:"configured"`
	Host        string      `json:"host,omitempty"`
	Signer      keys.Signer `json:"signer,omitzero"`
	Last        entry.ID    `json:"last"`
	Pushed      string      `json:"pushed,omitempty"`
	Behind      int         `json:"behind"`
	BehindSince string      `json:"behind_since,omitempty"`
	Unchecked   bool        `json:"unchecked,omitempty"`
	Failure     string      `json:"failure,omitempty"`
}

func (r *report) replicaJSON() (all replicaStatusJSON) {
	states, _ := r.replicas()
	for _, state := range states {
		j := destinationJSON{
			Destination: string(state.Destination), Configured: state.configured, Host: state.Head.Host, Signer: state.Signer,
			Last: state.Head.Last, Behind: state.behind, Unchecked: state.Unchecked, Failure: state.Failure,
		}
		if !state.Pushed.IsZero() {
			j.Pushed = jsonTime(state.Pushed)
		}
		if state.behind > 0 {
			j.BehindSince = jsonTime(state.since)
		}
		all = append(all, j)
	}
	return all
}

func (r *report) replicaLines() (lines []line) {
	states, _ := r.replicas()
	const most = 2
	for _, state := range states[:min(len(states), most)] {
		lag := "up to date"
		switch {
		case state.Head.Number == 0:
			lag = "nothing pushed yet"
		case state.behind > 0:
			lag = count(state.behind, "entry") + " behind since " + minute(state.since)
		case state.Failure != "":
			lag = "in doubt"
		case state.Unchecked:
			lag = "all sent, none read back"
		}
		lines = append(lines, line{label: "replica  ", text: lag + ", at " + printable.Line(string(state.Destination)), overflow: cut})
	}
	return lines
}

func (r *report) replicaNotices() (notices []notice) {
	states, err := r.replicas()
	if err != nil {
		notices = append(notices, notice{Kind: "replica unknown", Detail: printable.Line(err.Error()), Fix: r.command("push", "--afresh")})
	}
	for _, state := range states {
		// A failure may pass by itself, so it calls for action only once it has lasted.
		late := state.behind > 0 && r.now.Sub(state.since) > overdue
		if state.configured && state.Failure != "" {
			notices = append(notices, notice{"push failed", printable.Line(state.Failure), late || state.behind == 0, r.command("push")})
		} else if state.configured && late {
			notices = append(notices, notice{"push overdue", "smartconfig-push.timer should have seen to it", r.machine.Root.Live(), r.command("push")})
		}
	}
	return notices
}

func (r *report) printReplicaMetrics() {
	states, _ := r.replicas()
	if len(states) == 0 {
		return
	}
	entries, seconds, failing := series{}, series{}, series{}
	for _, state := range states {
		label := printable.Line(string(state.Destination))
		entries[label], seconds[label], failing[label] = int64(state.behind), 0, gauge(state.Failure != "")
		if state.behind > 0 {
			seconds[label] = max(int64(r.now.Sub(state.since).Seconds()), 0)
		}
	}
	r.metrics("replica_lag_entries", "Entries that have not been pushed.", "destination", entries)
	r.metrics("replica_lag_seconds", "The age of the oldest entry that has not been pushed.", "destination", seconds)
	r.metrics("replica_failing", "1 if the last push failed.", "destination", failing)
}
