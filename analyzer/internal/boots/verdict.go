package boots

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/store"
)

// Outcome is how far a boot got.
type Outcome struct {
	// Reached is set if the default target is active.
	Reached bool
	// Failed are the units that have failed, or are still trying to start.
	Failed []string
	// Lockouts are those that the boot started with.
	Lockouts []Lockout
}

// Lockout is a fault that keeps people out and fails no unit, as one in PAM's rules does.
type Lockout struct {
	// ID is that of the check's finding.
	ID   string `json:"id"`
	Path string `json:"path"`
}

// Judged returns the boot with the verdict that an outcome earns it. A failure or
// a lockout is new unless the last good boot had it too. Until there is one, the boot
// before stands in, or a unit that always fails would keep every boot from being good.
func (b Boot) Judged(v *store.View, outcome Outcome) (Boot, error) {
	reference, err := newest(v, func(other Boot) bool { return other.Number < b.Number && other.Verdict == Good })
	if err == nil && reference.Number == 0 {
		reference, err = newest(v, func(other Boot) bool { return other.Number < b.Number && other.Verdict != "" })
	}
	b.Verdict, b.Reason, b.Failed, b.Lockouts = Good, "", nil, outcome.Lockouts
	var fresh []string
	for _, unit := range slices.Sorted(slices.Values(outcome.Failed)) {
		if !matters(unit) {
			continue
		}
		if b.Failed = append(b.Failed, unit); !slices.Contains(reference.Failed, unit) {
			fresh = append(fresh, unit)
		}
	}
	lockout := slices.IndexFunc(b.Lockouts, func(l Lockout) bool { return !slices.Contains(reference.Lockouts, l) })
	switch {
	case len(fresh) > 0:
		b.Verdict, b.Reason = Bad, strings.Join(fresh, ", ")+" failed"
	case !outcome.Reached:
		b.Verdict, b.Reason = Bad, "the default target was not reached"
	case lockout >= 0:
		b.Verdict, b.Reason = Bad, b.Lockouts[lockout].Path+" keeps people out"
	}
	return b, err
}

func matters(unit string) bool { return distro.NeedOf(unit) >= distro.Vital }
