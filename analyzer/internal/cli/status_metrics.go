package cli

import (
	"maps"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/printable"
)

// printMetrics writes Prometheus's text format.
func (r *report) printMetrics() {
	rec := &r.Recording
	r.metric("ok", "1 unless there is a blocker or something is degraded.", gauge(!r.troubled()))
	r.metric("recorder_running", "1 if the recorder is running.", gauge(rec.Running))
	r.metric("recording_degraded", "1 if someone has to act for history to be whole.", gauge(rec.Degraded()))
	r.timeMetric("recorder_start_time_seconds", "When the recorder started.", rec.Started)
	r.timeMetric("last_scan_time_seconds", "When the recorder last read the whole scope.", rec.LastScan)
	r.timeMetric("good_boot_time_seconds", "When the last good boot started.", r.Good.Time)
	r.metric("store_size_bytes", "The size of the store.", rec.Size)
	r.metric("last_entry_id", "The highest id given out.", int64(rec.Last))

	watches, notices, blockers := series{}, series{}, series{}
	findings := series{check.Blocker.String(): 0, check.Warning.String(): 0, check.Unchecked.String(): 0}
	changes, unrecorded := series{tierName(1): 0, tierName(2): 0, tierName(3): 0, tierName(4): 0}, int64(0)
	for _, root := range rec.Roots {
		watches[root.Path] += int64(root.Watches)
	}
	for _, n := range r.notices() {
		notices[n.Kind]++
	}
	for _, f := range r.Findings {
		findings[f.Severity.String()]++
		if f.Severity == check.Blocker {
			blockers[printable.Line(f.Path)]++
		}
	}
	for _, c := range r.Changes {
		changes[tierName(c.After.Tier)]++
		unrecorded += gauge(!c.Recorded())
	}
	r.metrics("watches", "Watched directories.", "root", watches)
	r.metrics("notices", "States of recording worth knowing about.", "kind", notices)
	r.metrics("findings", "What the checks found.", "severity", findings)
	r.metrics("blockers", "Findings that would stop a boot or a login.", "path", blockers)
	// Without history nothing was compared, and a zero would say that nothing has changed.
	if r.View != nil {
		r.metrics("changed_paths", "Paths that differ from the last good boot.", "tier", changes)
		r.metric("unrecorded_paths", "Changed paths that history does not have yet.", unrecorded)
	}
	r.printTrialMetrics()
	r.printReplicaMetrics()
}

// series holds a metric's values by label, which is printable and so valid UTF-8.
// The collector drops a whole file for one repeated or invalid label.
type series map[string]int64

func gauge(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func (s *session) declareMetric(name, help string) {
	s.out.line("# HELP smartconfig_%[1]s %[2]s\n# TYPE smartconfig_%[1]s gauge", name, help)
}

func (s *session) metric(name, help string, value int64) {
	s.declareMetric(name, help)
	s.out.line("smartconfig_%s %d", name, value)
}

func (s *session) timeMetric(name, help string, t time.Time) {
	if !t.IsZero() {
		s.metric(name, help, t.Unix())
	}
}

func (s *session) metrics(name, help, label string, values series) {
	s.declareMetric(name, help)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s.out.line(`smartconfig_%s{%s="%s"} %d`, name, label, escape.Replace(key), values[key])
	}
}
