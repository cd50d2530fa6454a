package record

import (
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// rulesState is the scope that is being watched.
type rulesState struct {
	source store.Rules
	scope  *scope.Scope // nil until the first scan
	// stale means that the machine's files may ask for other rules than the store has.
	stale   bool
	mistake error // in the override
}

// loadRules gives the writer the machine's rules if they may have changed, and
// has the watcher follow the writer's. Rules are read only while none of their
// files is being written: half an override could let an excluded secret in.
func (r *recorder) loadRules() error {
	if r.rules.stale && !r.queue.Gated() {
		last, _, err := r.writer.Rules()
		if err != nil {
			return err
		}
		asked, mistake := r.Machine.Rules(last)
		if r.watcher.Drain(); !r.queue.Gated() {
			if err := r.useRules(asked, mistake); err != nil {
				return err
			}
		}
	}
	source, compiled, err := r.writer.Rules()
	if err != nil || r.rules.scope != nil && source.Equal(r.rules.source) {
		return err
	}
	if r.rules.scope != nil {
		r.Journal.Logf(journal.Notice, "the scope has changed")
		r.rescans.request(wholeScope, newRules)
	}
	r.rules.source, r.rules.scope = source, compiled
	r.watcher.SetRules(compiled)
	return nil
}

// useRules stores the rules at once, so that they outlast the lease whatever else is recorded.
func (r *recorder) useRules(rules store.Rules, mistake error) error {
	if mistake != nil && (r.rules.mistake == nil || mistake.Error() != r.rules.mistake.Error()) {
		r.Journal.Logf(journal.Error, "%s", mistakeDetail(mistake))
	}
	r.rules.mistake = mistake
	err := r.writer.UseRules(rules)
	if err == nil {
		_, err = r.writer.Append(store.Batch{})
	}
	r.rules.stale = err != nil
	return err
}

func mistakeDetail(mistake error) string {
	return mistake.Error() + "; the last valid rules stay in force"
}

// recheckRules catches a change to the rules' files from before they were watched.
func (r *recorder) recheckRules() {
	if asked, _ := r.Machine.Rules(r.rules.source); !asked.Equal(r.rules.source) {
		r.queue.Touch(r.watcher.Subject(scope.OverridePath), settle.Found, time.Now())
	}
}
