package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/health"
	"smartconfig/shared/printable"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// notice is something to know about how history is being kept.
type notice struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	// Degraded is set if someone has to act.
	Degraded bool   `json:"degraded"`
	Fix      string `json:"fix,omitempty"`
}

// troubled reports whether someone has to act.
func (r *report) troubled() bool {
	return r.Troubled() || slices.ContainsFunc(r.notices(), func(n notice) bool { return n.Degraded })
}

// findNotices returns those that call for action first.
func (r *report) findNotices() (all []notice) {
	rec := &r.Recording
	add := func(kind string, degraded bool, fix, format string, args ...any) {
		all = append(all, notice{kind, printable.Line(fmt.Sprintf(format, args...)), degraded, fix})
	}
	if errors.Is(rec.Unusable, store.ErrNoStore) {
		add("no history", true, "", "%s has none, or is not mounted, so no cause can be named", r.machine.Home.Dir)
	} else if failure := cmp.Or(rec.Unusable, rec.Damage); failure != nil {
		add("store error", true, r.hint(failure), "%v", failure)
	}
	if rec.Missed {
		fix := "systemctl start scd-recorder"
		if !r.machine.Root.Live() {
			fix = "scd-recorder" + strings.TrimPrefix(r.command(), "sc")
		}
		add("not running", true, fix, "changes are not being recorded")
	}
	if rec.Interrupted != 0 {
		add("interrupted restore", true, r.command("recover"), "%v has not ended", rec.Interrupted)
	}
	for _, c := range rec.Conditions {
		if c.Kind != health.StoreError || rec.Damage == nil { // the recorder has met the same damage
			add(string(c.Kind), c.Kind.Degrades(), r.conditionFix(c.Kind), "%s", c.Detail)
		}
	}
	for _, exposed := range rec.Exposed {
		add("stored secret", false, r.command(exposed.Purge...), "%s is now fingerprint-only, but its earlier content is still stored", exposed.Path)
	}
	for _, open := range rec.Open {
		add("open set", false, r.command("end"), "changes have been joining one set since %s", minute(open.Began))
	}
	for _, trouble := range r.Unseen {
		add("not compared", false, "", "%v", trouble.Err)
	}
	all = slices.Concat(all, r.trialNotices(), r.replicaNotices())
	slices.SortStableFunc(all, func(a, b notice) int { return cmp.Compare(gauge(b.Degraded), gauge(a.Degraded)) })
	return all
}

func (s *session) conditionFix(kind health.Kind) string {
	switch kind {
	case health.BadScope:
		return s.command("edit", scope.OverridePath)
	case health.OutOfWatches:
		return "sysctl fs.inotify.max_user_watches=524288"
	case health.LowSpace:
		return s.command("prune")
	case health.StoreError:
		return s.command("fsck")
	}
	return ""
}

func (r *report) recordingLines(mostNotices int) (lines []line) {
	if rec := &r.Recording; r.View != nil {
		lines = append(lines, line{label: "recorder ", text: r.describeRecorder(), overflow: cut},
			line{label: "history  ", text: fmt.Sprintf("%s in %s", count(int(rec.Last), "entry"), byteSize(rec.Size))})
	}
	return slices.Concat(lines, r.replicaLines(), r.seedLines(), r.noticeLines(mostNotices))
}

func (r *report) noticeLines(mostNotices int) (lines []line) {
	notices := r.notices()
	shown := min(mostNotices, len(notices))
	for _, n := range notices[:shown] {
		l := line{label: "note     ", labelShade: cyan, text: n.Kind + ": " + n.Detail}
		if n.Degraded {
			l.label, l.labelShade = "DEGRADED ", bold+";"+yellow
		}
		if lines = append(lines, l); n.Fix != "" {
			lines = append(lines, line{label: "  run    ", text: n.Fix, overflow: unbroken})
		}
	}
	if hidden := len(notices) - shown; hidden > 0 {
		lines = append(lines, line{label: noLabel, text: fmt.Sprintf("and %d more; to see all: %s", hidden, r.inline("status", "--all"))})
	}
	if lesser := r.lesserFindings(); lesser != "" {
		lines = append(lines, line{label: "checks   ", text: lesser + "; to list them: " + r.inline("check")})
	}
	return lines
}

func (r *report) describeRecorder() string {
	rec := &r.Recording
	switch {
	case !rec.Running && rec.Missed:
		return "not running"
	case !rec.Running:
		return "not running on this root"
	case rec.LastScan.IsZero():
		return "running, and making its first scan"
	}
	var roots []string
	for _, root := range rec.Roots {
		roots = append(roots, root.Path)
	}
	slices.SortStableFunc(roots, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	const named = 2
	watched := strings.Join(roots[:min(named, len(roots))], ", ")
	if more := len(roots) + rec.MoreRoots - named; more > 0 {
		watched += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("running since %s, watching %s", minute(rec.Started), cmp.Or(watched, "nothing"))
}

// lesserFindings counts the findings that are in no fault, so that silence is not taken for approval.
func (r *report) lesserFindings() string {
	rest := r.Findings
	for _, f := range r.Faults {
		rest = rest.Without(f.Findings)
	}
	var parts []string
	warnings := len(rest.AtLeast(check.Warning))
	if warnings > 0 {
		parts = append(parts, count(warnings, "other warning"))
	}
	if unchecked := len(rest) - warnings; unchecked > 0 {
		parts = append(parts, count(unchecked, "thing")+" could not be judged")
	}
	return strings.Join(parts, ", ")
}
