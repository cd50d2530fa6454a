package record

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/watch"
	"smartconfig/shared/health"
)

func (r *recorder) claim() error {
	unclaim, err := r.publisher.Claim(health.Report{PID: os.Getpid(), Started: r.started})
	if err != nil {
		return err
	}
	r.unclaim = unclaim
	return nil
}

// publish brings the health report up to date.
func (r *recorder) publish() {
	coverage := r.watcher.Coverage()
	report := health.Report{PID: os.Getpid(), Started: r.started, LastScan: r.scanned, Conditions: r.conditions(coverage)}
	report.Process = r.self
	report.Authors = r.watcher.NamesAuthors()
	report.CaughtUp = r.catchingUp.through
	for _, path := range slices.Sorted(maps.Keys(coverage.Watches)) {
		report.Roots = append(report.Roots, health.Root{Path: path, Watches: coverage.Watches[path]})
		report.Watches += coverage.Watches[path]
	}
	// Whatever makes this fail makes the store fail too, and that is logged. The next call tries again.
	_ = r.publisher.Publish(report)
}

func (r *recorder) conditions(coverage watch.Coverage) (conditions []health.Condition) {
	add := func(kind health.Kind, detail string) {
		conditions = append(conditions, health.Condition{Kind: kind, Detail: detail})
	}
	if r.failure != nil {
		add(health.StoreError, r.failure.Error())
	}
	if r.space.low {
		add(health.LowSpace, r.lowSpaceDetail())
	}
	if len(coverage.Refused) > 0 {
		add(health.OutOfWatches, r.unwatchedDetail(coverage))
	}
	if r.rules.mistake != nil {
		add(health.BadScope, mistakeDetail(r.rules.mistake))
	}
	if held := r.ledger.Held(); len(held) > 0 {
		add(health.RateLimited, "the newest state waits for its turn: "+journal.Some(held))
	}
	details := map[health.Kind][]string{}
	for _, miss := range r.findings.lost {
		kind := health.CatchingUp
		if miss.User {
			kind = health.UserFiles // any user can cause it, so it must not count as a fault
		}
		details[kind] = append(details[kind], lostDetail(miss))
	}
	for _, c := range r.findings.leftOut {
		details[c.Kind] = append(details[c.Kind], c.Detail)
	}
	for _, kind := range slices.Sorted(maps.Keys(details)) {
		detail := slices.Min(details[kind])
		if more := len(details[kind]) - 1; more > 0 {
			detail += fmt.Sprintf(" (and %d more)", more)
		}
		add(kind, detail)
	}
	return conditions
}
