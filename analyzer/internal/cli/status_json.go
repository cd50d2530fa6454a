package cli

import (
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
)

// statusJSON is a whole diagnosis as scripts see it. It has no file content.
type statusJSON struct {
	OK       bool              `json:"ok"`
	Recorder recorderJSON      `json:"recorder"`
	Store    storeJSON         `json:"store"`
	Notices  []notice          `json:"notices,omitempty"`
	Trial    trialStatusJSON   `json:"trial,omitzero"`
	Replica  replicaStatusJSON `json:"replica,omitzero"`
	Seed     seedStatusJSON    `json:"seed,omitzero"`
	Boot     bootJSON          `json:"boot,omitzero"`
	Good     bootJSON          `json:"good,omitzero"`
	Since    entry.ID          `json:"since,omitempty"`
	Faults   []faultJSON       `json:"faults"`
	Changes  []changeJSON      `json:"changes"`
}

type recorderJSON struct {
	Running   bool          `json:"running"`
	PID       int           `json:"pid,omitempty"`
	Since     string        `json:"since,omitempty"`
	LastScan  string        `json:"last_scan,omitempty"`
	Watches   int           `json:"watches,omitempty"`
	Roots     []health.Root `json:"roots,omitempty"`
	MoreRoots int           `json:"more_roots,omitempty"`
}

type storeJSON struct {
	pathJSON
	Size int64    `json:"size,omitempty"`
	Last entry.ID `json:"last,omitempty"`
}

type faultJSON struct {
	Findings  []checkFindingJSON `json:"findings"`
	Cause     changeJSON         `json:"cause,omitzero"`
	Swept     int                `json:"swept,omitempty"`
	Fix       string             `json:"fix,omitempty"`
	Proven    bool               `json:"proven"`
	Discards  int                `json:"discards,omitempty"`
	Discarded []changeJSON       `json:"discarded,omitempty"`
}

type changeJSON struct {
	pathJSON
	What     entry.What `json:"what"`
	Also     entry.What `json:"also,omitempty"`
	Tier     uint8      `json:"tier"`
	Recorded bool       `json:"recorded"`
	Entry    entryJSON  `json:"entry,omitzero"`
}

func newChangeJSON(c *diagnose.Change) changeJSON {
	j := changeJSON{pathJSON: newPathJSON(c.After.Path), What: c.What(), Also: c.Also(), Tier: c.After.Tier, Recorded: c.Recorded()}
	if j.Recorded {
		j.Entry = newEntryJSON(c.After)
	}
	return j
}

func (r *report) printJSON() {
	rec := &r.Recording
	j := statusJSON{
		Trial: r.trialJSON(), Replica: r.replicaJSON(), Seed: r.seedJSON(),
		OK: !r.troubled(), Notices: r.notices(), Boot: newBootJSON(r.Last), Good: newBootJSON(r.Good), Since: r.Since,
		Recorder: recorderJSON{Running: rec.Running, PID: rec.PID, Watches: rec.Watches, Roots: rec.Roots, MoreRoots: rec.MoreRoots},
		Store:    storeJSON{newPathJSON(r.machine.Home.Dir), rec.Size, rec.Last},
		Faults:   []faultJSON{}, Changes: []changeJSON{},
	}
	if !rec.Started.IsZero() {
		j.Recorder.Since = jsonTime(rec.Started)
	}
	if !rec.LastScan.IsZero() {
		j.Recorder.LastScan = jsonTime(rec.LastScan)
	}
	for _, f := range r.Faults {
		fault := faultJSON{Swept: f.Swept, Fix: r.fixCommand(f.Fix), Proven: f.Fix.Proven(), Discards: len(f.Fix.Discards)}
		for _, finding := range f.Findings {
			fault.Findings = append(fault.Findings, newCheckFindingJSON(finding))
		}
		for i := range f.Fix.Discards {
			fault.Discarded = append(fault.Discarded, newChangeJSON(&f.Fix.Discards[i]))
		}
		if f.Cause != nil {
			fault.Cause = newChangeJSON(f.Cause)
		}
		j.Faults = append(j.Faults, fault)
	}
	for i := range r.Changes {
		j.Changes = append(j.Changes, newChangeJSON(&r.Changes[i]))
	}
	printJSON(r.out, j)
}
