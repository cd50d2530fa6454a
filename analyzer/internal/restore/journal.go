package restore

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// journal is a plan that has been begun. It is committed with the last of the
// pre-restore entries, and dropped with the last of the restore entries.
type journal struct {
	// Token is in the name of each of its temporary files. Nobody can guess it
	// and take one of those names first.
	Token string      `json:"token"`
	Set   entry.SetID `json:"set"`
	// Machine is the identity of the one machine that it may act on, if known.
	Machine string        `json:"machine,omitempty"`
	Undo    bool          `json:"undo,omitempty"`
	Locked  []lockedDir   `json:"locked,omitempty"`
	Steps   []journalStep `json:"steps"`
}

type journalStep struct {
	// Saved gives the path and its old state.
	Saved entry.ID `json:"saved"`
	From  entry.ID `json:"from,omitempty"`
	// Want is the new state, unless that is From's or, without a From, absence.
	Want string `json:"want,omitempty"`
}

// journals are local, since one would act in a pulled store, and may hold fingerprints.
var journals = store.DeclareFacts(store.FactKind[journal]{Name: "restore", Reach: store.Local})

func newToken() string { return strings.ToLower(rand.Text()[:10]) }

// stepsPerFact splits a long journal. A value far larger than the index's blocks
// would be unpacked again for every lookup that lands beside it.
const stepsPerFact = 32

// put returns the updates that store the journal. Its later parts have only a token and steps.
func (j *journal) put() (updates []store.FactUpdate) {
	part := *j
	for part.Steps = range slices.Chunk(j.Steps, stepsPerFact) {
		updates = append(updates, j.fact(len(updates)).Put(part))
		part = journal{Token: j.Token}
	}
	return updates
}

func (j *journal) drop() (updates []store.FactUpdate) {
	for part := 0; part == 0 || part*stepsPerFact < len(j.Steps); part++ {
		updates = append(updates, j.fact(part).Drop())
	}
	return updates
}

func (j *journal) fact(part int) store.Fact[journal] {
	if part == 0 {
		return journals.Keyed(j.Token)
	}
	return journals.Keyed(fmt.Sprintf("%s/%020d", j.Token, part))
}

// Interrupted returns the set of a restore that has begun and not ended, or zero.
// While its process lives, it holds the lease.
func Interrupted(v *store.View) (entry.SetID, error) {
	open, err := openJournals(v)
	if len(open) == 0 {
		return 0, err
	}
	return open[0].Set, nil
}

func openJournals(v *store.View) (open []journal, err error) {
	for j, err := range journals.All(v, store.OldestFirst) {
		if err != nil {
			return nil, err
		}
		if last := len(open) - 1; last >= 0 && open[last].Token == j.Token {
			open[last].Steps = append(open[last].Steps, j.Steps...)
		} else {
			open = append(open, j)
		}
	}
	return open, nil
}

func (j *journal) fill(plan *Plan) {
	j.Undo = plan.undo
	j.Locked = plan.locked
	j.Steps = make([]journalStep, len(plan.Steps))
	for i := range plan.Steps {
		step := &plan.Steps[i]
		j.Steps[i] = journalStep{Saved: step.Saved, From: step.From}
		if step.amended {
			j.Steps[i].Want = step.Want.Text()
		}
	}
}

// plan is the reverse of fill.
func (j *journal) plan(v *store.View) (*Plan, error) {
	ids := make([]entry.ID, 0, 2*len(j.Steps))
	for _, step := range j.Steps {
		ids = append(ids, step.Saved, step.From)
	}
	entries, err := v.Lookup(ids)
	if err != nil {
		return nil, fmt.Errorf("read the journal of %v: %w", j.Set, err)
	}
	plan := &Plan{undo: j.Undo, locked: j.Locked, Steps: make([]Step, len(j.Steps))}
	for i, stored := range j.Steps {
		saved, from := entries[2*i], entries[2*i+1]
		plan.Steps[i] = Step{Path: saved.Path, Have: saved.State, Want: from.State, From: from.ID, Saved: saved.ID}
		if stored.Want == "" {
			continue
		}
		plan.Steps[i].amended = true
		plan.Steps[i].Want, err = entry.ParseState(stored.Want)
		if err != nil {
			return nil, fmt.Errorf("read the journal of %v: %w", j.Set, err)
		}
	}
	return plan, nil
}

// Paths returns those of the steps.
func (p *Plan) Paths() []string {
	paths := make([]string, len(p.Steps))
	for i := range p.Steps {
		paths[i] = p.Steps[i].Path
	}
	return paths
}
