// Package seed starts one machine's configuration from a bundle of another's.
//
// The target decides what it takes. Its identity, its secrets and whatever lies
// outside its scope stay as they are, and owners map by name. The rest comes to
// match the source whole or not at all, through the restore engine and as a
// trial. Until a Proposal is placed, nothing on the target is written.
package seed

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// The refusals that callers tell apart.
var (
	ErrOtherRelease = errors.New("the source runs another system")
	ErrRenumbers    = errors.New("the source's accounts would give this machine's files other owners")
	ErrNotExported  = errors.New("is private or holds a password or token, and the export was made without it")
)

// Options are a person's choices. Paths are as on the machine, and stand for all below them.
type Options struct {
	// Include asks for paths that are local, private or hold masked secrets, with all their metadata.
	Include []string
	// Exclude are left as the target has them.
	Exclude []string
	// KeepExtra leaves the paths that only the target has.
	KeepExtra bool
	// Force goes on despite another release, renumbered accounts or chattr flags.
	Force bool
}

// Proposal is what a bundle would do to a machine.
type Proposal struct {
	// Plan's Kept are all that is left out. Any Leftovers stand in its way.
	Plan *restore.Plan
	// Stripped are copied without their privileges.
	Stripped []restore.Leftover
	// Blockers are those that the plan would bring.
	Blockers check.Findings

	chooser
	engine   *restore.Engine
	names    *accounts.Names
	labelled bool // the target uses SELinux
	stripped map[string]bool
	readOnly []sysroot.ReadOnlyMount
}

// Propose plans a seed of the engine's machine, which need have no store.
func Propose(engine *restore.Engine, source *bundle.Bundle, options Options) (*Proposal, error) {
	m := engine.Machine
	p := &Proposal{engine: engine, chooser: chooser{Options: options, source: source}, stripped: map[string]bool{}}
	if err := p.checkRelease(m.Identity().Release); err != nil {
		return nil, err
	}
	view, release, err := readOrBlank(m)
	if err != nil {
		return nil, err
	}
	defer release()
	// The mistake may be in a rule that keeps something out.
	if mistake, err := m.LoadRules(view); mistake != nil || err != nil {
		return nil, errors.Join(mistake, err)
	}
	_, p.rules, err = view.Rules()
	if err != nil {
		return nil, err
	}
	p.cursor = scan.Cursor(m.Root, p.rules)
	defer p.cursor.Close()
	etc, _, err := p.cursor.Read("/etc", 0)
	if err != nil {
		return nil, err
	}
	if etc.Kind != entry.Dir {
		return nil, fmt.Errorf("%s is not a directory, so there is no machine to seed", m.Root.HostPath("/etc"))
	}
	_, p.labelled = etc.Xattr(entry.SELinuxLabel)
	p.linked = linkedFromLocal(m, p.rules)
	if err := p.choose(); err != nil {
		return nil, err
	}
	p.names, err = p.owners(m.Names())
	if err != nil {
		return nil, err
	}
	p.Plan, p.readOnly, err = engine.Preview(view, p.selector(), restore.Options{Force: options.Force})
	if err != nil {
		return nil, err
	}
	p.account(p.Plan)
	for _, path := range slices.Sorted(maps.Keys(p.stripped)) {
		p.Stripped = append(p.Stripped, restore.Leftover{Path: path, Reason: Privileged})
	}
	if len(p.Plan.Steps) > 0 {
		p.Blockers = diagnose.Introduced(m.Root, p.Plan)
	}
	return p, nil
}

// checkRelease lets anything into an image that does not yet say what it runs.
func (p *Proposal) checkRelease(target string) error {
	source := p.source.Release
	p.otherRelease = target != "" && source != target
	if !p.otherRelease || p.Force {
		return nil
	}
	if source == "" {
		source = "one that has no os-release"
	}
	return fmt.Errorf("%w: %s, and this is %s", ErrOtherRelease, source, target)
}

// readOrBlank returns the machine's history, or else an empty one that is nowhere on its disk.
func readOrBlank(m *machine.Machine) (view *store.View, release func(), err error) {
	view, err = m.Home.Read()
	if !errors.Is(err, store.ErrNoStore) {
		return view, view.Close, err
	}
	if err := m.CheckHome(); err != nil {
		return nil, nil, err
	}
	var blank *store.Writer // a reader would refuse a store without a commit
	err = scratch.With(func(dir string) (err error) {
		blank, err = store.Home{Dir: dir}.Lease(store.LeaseOptions{})
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return &blank.View, blank.Close, nil
}

// account makes a plan's Kept all that is left out, and its Leftovers only what
// would leave the machine partly seeded.
func (p *Proposal) account(plan *restore.Plan) {
	plan.Leftovers = slices.DeleteFunc(plan.Leftovers, func(left restore.Leftover) bool {
		harmless := !p.copiesWithin(left.Path)
		if harmless && left.Reason != restore.Exposed && left.Reason != restore.Generated {
			plan.Kept = append(plan.Kept, left)
		}
		return harmless
	})
	for i, reason := range p.reasons {
		if reason != "" {
			plan.Kept = append(plan.Kept, restore.Leftover{Path: p.source.Items[i].Path, Reason: reason})
		}
	}
	for _, tree := range p.source.Unseen {
		if entry.WithinAny(tree, p.Exclude) {
			plan.Kept = append(plan.Kept, restore.Leftover{Path: tree, Reason: Excluded})
		} else if p.source.Item(tree) == nil && p.rules.Covers(tree, true) && !p.local(tree) {
			plan.Kept = append(plan.Kept, restore.Leftover{Path: tree, Reason: Unseen})
		}
	}
	slices.SortStableFunc(plan.Kept, func(a, b restore.Leftover) int { return strings.Compare(a.Path, b.Path) })
}

// copiesWithin reports whether anything is to be copied to a path, or below it.
func (p *Proposal) copiesWithin(path string) bool {
	if i, listed := p.source.Index(path); listed && p.reasons[i] == "" {
		return true
	}
	first, _ := p.source.Index(path + "/")
	last, _ := p.source.Index(path + string('/'+1))
	return slices.Contains(p.reasons[first:last], "")
}

// Culprit returns a path of the plan's that the first blocker is about, or else the one that it is in.
func (p *Proposal) Culprit() string {
	blocker := p.Blockers[0]
	culprit := blocker.Path
	for i := range p.Plan.Steps {
		step := &p.Plan.Steps[i]
		if step.Path == blocker.Path {
			return step.Path
		}
		if blocker.Concerns(step.Path) {
			culprit = step.Path
		}
	}
	return culprit
}

// Refusal returns why the proposal cannot be placed, if it cannot.
func (p *Proposal) Refusal() error {
	switch {
	case len(p.Plan.Leftovers) > 0:
		return p.Plan.Leftovers[0]
	case len(p.Blockers) > 0:
		return diagnose.ErrWouldBlock
	}
	return nil
}
