package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/view"
)

// Report is the outcome of one run.
type Report struct {
	Findings Findings

	overlay     Overlay
	traces      []view.Trace
	submissions []submission
}

// Reads reports whether some check read path, looked for it, or would have read
// it as a drop-in. Owners and modes are judged all over /etc regardless.
func (r *Report) Reads(path string) bool {
	return slices.ContainsFunc(r.traces, func(t view.Trace) bool { return t.Covers(path) })
}

// finalize conceals secrets, orders findings, drops repeats, and gives each its ID.
func finalize(all Findings) Findings {
	for i := range all {
		all[i].conceal()
	}
	order := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(all, order)
	all = slices.CompactFunc(all, func(a, b Finding) bool { return order(a, b) == 0 })

	// An ID is made of neither words nor line numbers, so it outlasts a rewording
	// and any other edit of the file. The same fault again in one file is counted.
	seen := map[string]int{}
	for i, f := range all {
		fault := fmt.Sprintf("%s %q %d %s %q", f.Check, f.Path, f.Severity, f.Code, f.subjects)
		if f.Severity == Unchecked { // its subjects may fit whatever the line says
			fault += fmt.Sprint(strings.Fields(f.source))
		}
		seen[fault]++
		sum := sha256.Sum256(fmt.Append(nil, fault, seen[fault]))
		all[i].ID = f.Check + "-" + hex.EncodeToString(sum[:6])
	}
	return all
}
