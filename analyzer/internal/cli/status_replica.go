package cli

import (
	"cmp"
	"fmt"

	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// replicaReport is the verdict on each destination, with what stood in its way.
type replicaReport struct {
	verdicts []replica.Verdict
	// mistake is in the settings. failure is why a verdict is unknown or missing.
	mistake, failure error
}

func (r *report) judgeReplicas() (all replicaReport) {
	if r.View == nil {
		return all
	}
	settings, mistake := r.settings()
	location, unresolved := r.configuredLocation(settings.Replica)
	all.mistake = cmp.Or(mistake, unresolved)
	all.verdicts, all.failure = replica.Judge(r.View, replica.Circumstances{
		Destination: location.String(),
		Stopped:     all.mistake != nil || r.Recording.Has(health.BadScope),
		Now:         r.now,
	})
	return all
}

// replicaStatusJSON has an element for each destination.
type replicaStatusJSON []destinationJSON

type destinationJSON struct {
	Destination string        `json:"destination"`
	Configured  bool          `json:"configured"`
	Host        string        `json:"host,omitempty"`
	Signer      keys.Signer   `json:"signer,omitzero"`
	State       replica.State `json:"state"`
	Last        entry.ID      `json:"last"`
	Pushed      string        `json:"pushed,omitempty"`
	Checked     string        `json:"checked,omitempty"`
	Behind      int           `json:"behind"`
	BehindSince string        `json:"behind_since,omitempty"`
	Ahead       replica.Lead  `json:"ahead,omitzero"`
	Unchecked   bool          `json:"unchecked,omitempty"`
	Failure     string        `json:"failure,omitempty"`
}

func (r *report) replicaJSON() (all replicaStatusJSON) {
	for _, v := range r.replicas().verdicts {
		j := destinationJSON{
			Destination: string(v.Destination), Configured: v.Configured, Host: v.Head.Host, Signer: v.Signer, State: v.State,
			Last: v.Head.Last, Behind: v.Waiting, Ahead: v.Ahead, Unchecked: v.Unchecked, Failure: v.Failure,
		}
		if !v.Pushed.IsZero() {
			j.Pushed = jsonTime(v.Pushed)
		}
		if checked := v.LastWhole(); !checked.IsZero() {
			j.Checked = jsonTime(checked)
		}
		if v.Waiting > 0 {
			j.BehindSince = jsonTime(v.Since)
		}
		all = append(all, j)
	}
	return all
}

func (r *report) replicaLines() (lines []line) {
	const most = 2
	verdicts := r.replicas().verdicts
	for _, v := range verdicts[:min(len(verdicts), most)] {
		lines = append(lines, line{label: "replica  ", text: r.describeReplica(v) + ", at " + printable.Line(string(v.Destination)), overflow: cut})
	}
	if more := len(verdicts) - most; more > 0 {
		lines = append(lines, line{label: noLabel, text: fmt.Sprintf("and %d more; to see all: %s", more, r.inline("status", "--json"))})
	}
	return lines
}

func (r *report) describeReplica(v replica.Verdict) string {
	switch v.State {
	case replica.Stopped:
		return "pushing has stopped"
	case replica.Incomplete:
		return fmt.Sprintf("piece %d is missing or changed", v.Lost)
	case replica.Ahead:
		return "ahead of this store by " + describeLead(v.Ahead)
	case replica.Empty:
		return "nothing pushed yet"
	case replica.Behind:
		if v.Waiting == 0 {
			return "behind by a tag, a boot or the like"
		}
		return count(v.Waiting, "entry") + " behind since " + minute(v.Since)
	case replica.Failing:
		return "in doubt"
	case replica.Unreadable:
		return "all sent, but it cannot be checked"
	case replica.Stale:
		return "all sent, but not checked lately"
	case replica.UpToDate:
		return "up to date, checked " + r.ago(v.Checked)
	}
	return string(v.State)
}

func describeLead(lead replica.Lead) string {
	if lead.First > lead.Last {
		return "a tag, a boot or the like"
	}
	return store.Span{First: lead.First, Last: lead.Last}.String()
}

// leadAdvice says how to get the entries that only the replica has, and how to go on without them.
func (s *session) leadAdvice(c replica.Cursor) string {
	return fmt.Sprintf("the store is an older copy, or a clone. To get what it lacks, pull with --head %s; to go on without: %s",
		c.Ahead.Head.Short(), s.inline("push", string(c.Destination), "--afresh"))
}

// replicaNotices calls for action only on the configured destination. Any other may be a disk in a drawer.
func (r *report) replicaNotices() (notices []notice) {
	all := r.replicas()
	add := func(kind string, degraded bool, fix, detail string) {
		notices = append(notices, notice{Kind: kind, Detail: printable.Line(detail), Degraded: degraded, Fix: fix})
	}
	if all.failure != nil {
		add("replica unknown", true, r.command("push", "--afresh"), all.failure.Error())
	}
	if all.mistake != nil && len(all.verdicts) > 0 {
		add("push stopped", true, r.command("edit", config.Path), all.mistake.Error())
	}
	for _, v := range all.verdicts {
		push := r.command("push")
		if !v.Configured {
			push = r.command("push", string(v.Destination))
		}
		if v.Ahead != (replica.Lead{}) {
			detail := fmt.Sprintf("it has %s, which this store lacks; to get them, pull with --head %s; or go on without", describeLead(v.Ahead), v.Ahead.Head.Short())
			add("replica ahead", v.Configured, push+" --afresh", detail)
		}
		switch {
		case v.Failure != "":
			add("push failed", v.Configured && v.FailureLasts(), push, v.Failure)
		case !v.Configured || v.State == replica.Stopped:
		case v.Overdue:
			add("push overdue", r.machine.Root.Live(), push, "smartconfig-push.timer should have seen to it")
		case v.Unchecked:
			add("replica unchecked", false, push, "the credentials may not list or read it; a push prints the policy that they need")
		case v.State == replica.Stale:
			add("replica unchecked", false, push, "no push has lately looked at all its pieces")
		}
	}
	return notices
}

func (r *report) printReplicaMetrics() {
	verdicts := r.replicas().verdicts
	if len(verdicts) == 0 {
		return
	}
	current, entries, seconds, failing := series{}, series{}, series{}, series{}
	for _, v := range verdicts {
		label := printable.Line(string(v.Destination))
		current[label] = gauge(v.State == replica.UpToDate)
		failing[label] = gauge(v.Faulty())
		if v.State == replica.Unknown {
			continue
		}
		entries[label] = int64(v.Waiting)
		seconds[label] = 0
		if v.Waiting > 0 {
			seconds[label] = max(int64(r.now.Sub(v.Since).Seconds()), 0)
		}
	}
	r.metrics("replica_up_to_date", "1 if all is pushed, and a recent check found every piece.", "destination", current)
	r.metrics("replica_lag_entries", "Entries that have not been pushed.", "destination", entries)
	r.metrics("replica_lag_seconds", "The age of the oldest entry that has not been pushed.", "destination", seconds)
	r.metrics("replica_failing", "1 if the last push failed, or none can start.", "destination", failing)
}
