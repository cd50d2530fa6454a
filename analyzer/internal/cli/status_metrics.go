package cli

import (
	"maps"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/printable"
)

// printMetrics writes Prometheus's text format.
func (s *session) printMetrics(d *diagnose.Diagnosis) {
	rec, r := &d.Recording, s.newReport(d)
	s.metric("ok", "1 unless there is a blocker or recording is degraded.", gauge(!d.Troubled()))
	s.metric("recorder_running", "1 if the recorder is running.", gauge(rec.Running))
	s.metric("recording_degraded", "1 if someone has to act for history to be whole.", gauge(rec.Degraded()))
	s.timeMetric("recorder_start_time_seconds", "When the recorder started.", rec.Started)
	s.timeMetric("last_scan_time_seconds", "When the recorder last read the whole scope.", rec.LastScan)
	s.timeMetric("good_boot_time_seconds", "When the last good boot started.", d.Good.Time)
	s.metric("store_size_bytes", "The size of the store.", rec.Size)
	s.metric("last_entry_id", "The highest id given out.", int64(rec.Last))

	watches, notices, blockers := series{}, series{}, series{}
	findings := series{check.Blocker.String(): 0, check.Warning.String(): 0, check.Unchecked.String(): 0}
	changes, unrecorded := series{tierName(1): 0, tierName(2): 0, tierName(3): 0, tierName(4): 0}, int64(0)
	for _, root := range rec.Roots {
		watches[root.Path] += int64(root.Watches)
	}
	for _, n := range r.notices() {
		notices[n.Kind]++
	}
	for _, f := range d.Findings {
		if findings[f.Severity.String()]++; f.Severity == check.Blocker {
			blockers[printable.Line(f.Path)]++
		}
	}
	for _, c := range d.Changes {
		changes[tierName(c.After.Tier)]++
		unrecorded += gauge(!c.Recorded())
	}
	s.metrics("watches", "Watched directories.", "root", watches)
	s.metrics("notices", "States of recording worth knowing about.", "kind", notices)
	s.metrics("findings", "What the checks found.", "severity", findings)
	s.metrics("blockers", "Findings that would stop a boot or a login.", "path", blockers)
	s.metrics("changed_paths", "Paths that differ from the last good boot.", "tier", changes)
	s.metric("unrecorded_paths", "Changed paths that history does not have yet.", unrecorded)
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
