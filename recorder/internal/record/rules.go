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
// has the watcher follow the writer's.
func (r *recorder) loadRules() error {
	if err := r.rereadRules(); err != nil {
		return err
	}
	source, compiled, err := r.writer.Rules()
	if err != nil {
		return err
	}
	if r.rules.scope != nil {
		if source.Equal(r.rules.source) {
			return nil
		}
		r.Journal.Logf(journal.Notice, "the scope has changed")
		r.rescans.request(wholeScope, newRules)
	}
	r.rules.source, r.rules.scope = source, compiled
	r.watcher.SetRules(compiled)
	return nil
}

// rereadRules takes stale rules from the machine's files, but only while none of those
// is being written: half an override could let an excluded secret in.
func (r *recorder) rereadRules() error {
	if !r.rules.stale || r.queue.Gated() {
		return nil
	}
	last, _, err := r.writer.Rules()
	if err != nil {
		return err
	}
	asked, mistake := r.Machine.Rules(last)
	r.watcher.Drain()
	if r.queue.Gated() {
		return nil // a write began while the files were being read
	}
	return r.useRules(asked, mistake)
}

// useRules stores the rules at once, so that they outlast the lease whatever else is recorded.
func (r *recorder) useRules(rules store.Rules, mistake error) error {
	if mistake != nil && !sameMessage(mistake, r.rules.mistake) {
		r.Journal.Logf(journal.Error, "%s", mistakeDetail(mistake))
	}
	r.rules.mistake = mistake
	if err := r.writer.UseRules(rules); err != nil {
		return err
	}
	if _, err := r.writer.Append(store.Batch{}); err != nil {
		return err
	}
	r.rules.stale = false
	return nil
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
