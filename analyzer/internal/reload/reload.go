// Package reload brings the running machine back in line with files that have
// been put back.
//
//	before := reload.Note(host, trees, head)      // before the files change
//	...                                           // change them, and put them back
//	done, owed := before.Return(host, change)
//
// It acts only on what those files concern, as distro.Reloads has it, and starts
// nothing that was not in use before. Planning is pure: it compares two States.
// Only a Host touches the machine, which is always the running one.
package reload

import (
	"maps"
	"slices"
	"time"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/systemd"
	"smartconfig/shared/entry"
)

// Before is the machine as it is to be again. It is kept as JSON, and may hold secrets.
type Before struct {
	State
	// Trees are where files may change.
	Trees []string `json:"trees"`
	// InUse are the units that were running, in order of name.
	InUse []string `json:"in_use,omitempty"`
	// Since is when the files may first have changed, by systemd's clock.
	Since time.Duration `json:"since"`
}

// Head describes changes that were made before the machine could be noted, if any.
type Head struct {
	Began time.Time
	// Changed are all the paths, and Created those of them that are new.
	Changed, Created []string
}

// Note looks at what uses the files in some trees.
func Note(host *Host, trees []string, head Head) *Before {
	state := host.observe(func(r *distro.Reload) bool { return slices.ContainsFunc(trees, r.Overlaps) })
	return newBefore(state, trees, head, systemd.Now())
}

func newBefore(state State, trees []string, head Head, now time.Duration) *Before {
	b := &Before{State: state, Trees: trees, Since: now}
	for _, name := range slices.Sorted(maps.Keys(state.units)) {
		if state.units[name].Up() {
			b.InUse = append(b.InUse, name)
		}
	}
	if len(head.Changed) > 0 {
		b.discount(head)
	}
	return b
}

// discount forgets what was observed too late, when changed files may already
// have taken effect.
func (b *Before) discount(head Head) {
	b.Since -= time.Since(head.Began)
	for _, r := range concerned(head.Changed) {
		switch r.Method {
		case distro.LoadRules:
			b.Filter = nil
		case distro.SetKernel:
			b.Kernel = nil
		}
	}
	maps.DeleteFunc(b.Built, func(_ string, built int64) bool { return built > head.Began.UnixNano() })
	changed := newPlanner(b, b.State, Reverted{Paths: head.Changed})
	for name, unit := range b.units {
		// Between two of systemd's retries a unit is neither up nor failed. A change may be recorded
		// after it has killed a unit, so the way in counts whenever it failed.
		wantsToRun := !unit.Up() && unit.State != systemd.Inactive
		diedOfChange := unit.Changed > b.Since || distro.NeedOf(name) == distro.RemoteLogin
		if wantsToRun && diedOfChange && changed.affects(name) {
			b.InUse = append(b.InUse, name)
		}
	}
	for _, path := range head.Created {
		name, enables := distro.UnitOf(path)
		// A restart looks just like a first start, so the way in gets the benefit of the doubt.
		if enables && b.units[name].Changed > b.Since && distro.NeedOf(name) == distro.Optional {
			b.InUse = slices.DeleteFunc(b.InUse, func(other string) bool { return other == name })
		}
	}
	slices.Sort(b.InUse)
}

func (b *Before) inUse(unit string) bool {
	_, found := slices.BinarySearch(b.InUse, unit)
	return found
}

func (b *Before) covers(r *distro.Reload) bool { return slices.ContainsFunc(b.Trees, r.Overlaps) }

// concerned returns the reloads that some paths call for.
func concerned(paths []string) (reloads []*distro.Reload) {
	for i := range distro.Reloads {
		if r := &distro.Reloads[i]; slices.ContainsFunc(paths, r.Concerns) {
			reloads = append(reloads, r)
		}
	}
	return reloads
}

// Subjects names what Return will reload, should its files change. existing are
// the paths that are now in the trees.
func (b *Before) Subjects(existing []string) []string {
	var subjects []string
	for i := range distro.Reloads {
		if r := &distro.Reloads[i]; b.covers(r) {
			subjects = append(subjects, b.subjectsOf(r)...)
		}
	}
	for _, path := range existing {
		if service := distro.ServiceOf(path); b.inUse(service) {
			subjects = append(subjects, service)
		}
	}
	return unique(subjects)
}

func (b *Before) subjectsOf(r *distro.Reload) []string {
	switch {
	case r.Program != "" && !b.programs[r.Program]:
		return nil
	case r.Method == distro.ReloadManager && b.Init == withSystemd:
		return []string{"systemd's units"}
	case r.Method == distro.SetKernel:
		return []string{"kernel settings"}
	case r.Method == distro.LoadRules && b.Filter != nil:
		return []string{"the firewall (nftables, iptables)"}
	case r.Method == distro.Retunnel:
		var tunnels []string
		for _, name := range b.Tunnels {
			if entry.WithinAny(tunnelFile(name), b.Trees) {
				tunnels = append(tunnels, "tunnel "+name)
			}
		}
		return tunnels
	}
	return slices.DeleteFunc(slices.Clone(b.InUse), func(unit string) bool { return !r.Serves(unit) })
}

// unique keeps the first of each word, in order.
func unique(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}

// Reverted is what was put back.
type Reverted struct {
	Paths []string
	Named
	// Unread is set if a boot has started every program after the files were put back.
	Unread bool
	// OtherBoot is set if the machine was noted in an earlier boot than this one.
	OtherBoot bool
	// AfterStops is called once anything has been stopped. Some programs write
	// their state over their files as they stop, which then have to go back again.
	AfterStops func()
}

// Done is a command that was run, and why it failed if it did.
type Done struct {
	Command string `json:"command"`
	Failure string `json:"failure,omitempty"`
}

// Return makes a change take effect. A step that fails does not stop the others.
// It returns what it ran, and the commands that are left for a person to run.
func (b *Before) Return(host *Host, change Reverted) (done []Done, owed []string) {
	if change.OtherBoot {
		// What the kernel held then is no guide to this boot, whose clock is another too.
		b.Filter, b.Kernel, b.Since = nil, nil, 0
	}
	p := newPlanner(b, host.observe(b.covers), change)
	if stops := p.stops(); len(stops) > 0 {
		done = host.runAll(stops)
		change.AfterStops()
		p.now = host.observe(b.covers)
	}
	starts, owed := p.starts()
	done = append(done, host.runAll(starts)...)
	for _, step := range done {
		if step.Failure != "" {
			owed = append(owed, step.Command)
		}
	}
	return done, owed
}
