package boots

import (
	"slices"
	"strings"
	"sync"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/entry"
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
	// Replay returns the lockouts that there would be with their files as they were
	// at a point. It is needed only to compare with lockouts that have no Code.
	Replay func(v *store.View, point entry.ID) []Lockout
}

// Lockout is a fault that keeps people out and fails no unit, as one in PAM's rules does.
type Lockout struct {
	// ID is that of the check's finding.
	ID   string `json:"id"`
	Path string `json:"path"`
	// Code is the finding's too. A lockout that was stored without one has an ID
	// made from the words of its message, which no finding has now.
	Code conf.Code `json:"code,omitempty"`
}

// check returns the name of the check that found it, with which every ID has begun.
func (l Lockout) check() string { return strings.TrimRight(l.ID, "0123456789abcdef") }

// Judged returns the boot with the verdict that an outcome earns it. A failure or
// a lockout is new unless the last good boot had it too. Until there is one, the boot
// before stands in, or a unit that always fails would keep every boot from being good.
func (b Boot) Judged(v *store.View, outcome Outcome) (Boot, error) {
	reference, err := b.reference(v)
	if err != nil {
		return b, err
	}
	b.Verdict, b.Reason, b.Failed, b.Lockouts = Good, "", nil, outcome.Lockouts
	var fresh []string
	for _, unit := range slices.Sorted(slices.Values(outcome.Failed)) {
		if !matters(unit) {
			continue
		}
		b.Failed = append(b.Failed, unit)
		if !slices.Contains(reference.Failed, unit) {
			fresh = append(fresh, unit)
		}
	}
	lockouts := newLockouts(v, reference, outcome)
	switch {
	case len(fresh) > 0:
		b.Verdict, b.Reason = Bad, strings.Join(fresh, ", ")+" failed"
	case !outcome.Reached:
		b.Verdict, b.Reason = Bad, "the default target was not reached"
	case len(lockouts) > 0:
		b.Verdict, b.Reason = Bad, lockouts[0].Path+" keeps people out"
	}
	return b, nil
}

// reference returns the boot that b is compared with, or the zero Boot.
func (b Boot) reference(v *store.View) (Boot, error) {
	good, err := newest(v, func(other Boot) bool { return other.Number < b.Number && other.Verdict == Good })
	if err != nil || good.Number != 0 {
		return good, err
	}
	return newest(v, func(other Boot) bool { return other.Number < b.Number && other.Verdict != "" })
}

// newLockouts returns those of an outcome that the reference boot did not have.
//
// A stored lockout without a code tells only its check and its file. It stands for
// one lockout of that check in that file, and only for one that the checks also find
// in the files as they were at that boot. So neither a second fault nor another in
// its place passes for it.
func newLockouts(v *store.View, reference Boot, outcome Outcome) (fresh []Lockout) {
	uncoded := slices.DeleteFunc(slices.Clone(reference.Lockouts), func(l Lockout) bool { return l.Code != "" })
	replayed := sync.OnceValue(func() []Lockout { return outcome.Replay(v, reference.Point) })
	for _, l := range outcome.Lockouts {
		if slices.Contains(reference.Lockouts, l) {
			continue
		}
		i := slices.IndexFunc(uncoded, func(old Lockout) bool { return old.Path == l.Path && old.check() == l.check() })
		if i >= 0 && slices.Contains(replayed(), l) {
			uncoded = slices.Delete(uncoded, i, i+1)
			continue
		}
		fresh = append(fresh, l)
	}
	return fresh
}

func matters(unit string) bool { return distro.NeedOf(unit) >= distro.Vital }
