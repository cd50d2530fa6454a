package restore

import (
	"cmp"
	"iter"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Stranded lists the account files that a plan leaves out of step. One command, such as
// useradd, changed them together with another file, and the plan takes back only that one.
type Stranded struct {
	Paths []string
	// With is the file that is restored, and Point is from before the change.
	With  string
	Point entry.ID
}

// undoesHistory tells a step that takes changes back from one that brings content of its own.
func (s *Step) undoesHistory() bool { return s.Merged() || !s.Drafted() }

// takenBack yields the entries whose changes a step takes back, newest first.
func (p *planner) takenBack(step *Step) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		if !step.undoesHistory() {
			return
		}
		since := store.Span{First: step.From + 1, Last: cmp.Or(step.through, store.Always.Last)}
		for id, err := range p.view.KeptVersions(step.Path, since, store.NewestFirst) {
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			if !yield(p.view.Entry(id)) {
				return
			}
		}
	}
}

// notePackages marks the steps that take back a package manager's change, if the plan is to be shown.
func (p *planner) notePackages() error {
	if !p.options.DryRun && p.options.Confirm == nil {
		return nil
	}
	for i := range p.Steps {
		for e, err := range p.takenBack(&p.Steps[i]) {
			if err != nil {
				return err
			}
			if e.By.Packaged() {
				p.Steps[i].Package = e.By.Package
				break
			}
		}
	}
	return nil
}

// noteStranded fills in Stranded. It looks only at files that changed in the same set, so
// that taking back a change of shell, which is in passwd alone, does not call for an old password.
func (p *planner) noteStranded() error {
	var restored []*Step
	for _, path := range AccountFiles {
		if step := p.step(path); step != nil && step.Action() != Adjust && step.undoesHistory() {
			restored = append(restored, step)
		}
	}
	if len(restored) == 0 || p.Rebuilds(restored[0]) { // with /etc gone, no other file is there
		return nil
	}
	onDisk := map[string]*store.Delta{}
	_, err := p.eachDelta(scan.Exactly(AccountFiles...), func(d *store.Delta) error {
		onDisk[d.Path()] = new(*d)
		return nil
	})
	if err != nil {
		return err
	}
	for _, step := range restored {
		if d := onDisk[step.Path]; d != nil && rewritten(d.Before, d.After()) {
			for _, other := range onDisk { // none of these changes is recorded yet
				p.strand(step, other, other.Before, p.view.Last())
			}
		}
		for e, err := range p.takenBack(step) {
			if err != nil {
				return err
			}
			if e.Kind == entry.Absent {
				continue
			}
			if err := p.strandSet(step, e, onDisk); err != nil {
				return err
			}
		}
	}
	slices.Sort(p.Stranded.Paths)
	return nil
}

// strandSet looks at the other account files that changed in one set with an
// entry that the step takes back. The set may hold two runs of useradd: what was
// recorded nearer to the version that returns belongs with that, and stays.
func (p *planner) strandSet(step *Step, taken entry.Entry, onDisk map[string]*store.Delta) error {
	set := taken.Set
	kept, _ := p.view.Entry(step.From) // if there is none, nothing stays
	stays := func(e entry.Entry) bool {
		nearerToKept := kept.Set == set && e.Time.Sub(kept.Time).Abs() < e.Time.Sub(taken.Time).Abs()
		return e.ID < kept.ID || nearerToKept
	}
	// The entries are looked up by path, since the set may hold all of /etc.
	query := history.Query{Paths: AccountFiles, Span: store.Span{First: entry.ID(set), Last: store.Always.Last}}
	for e, err := range history.Log(p.view, query) {
		if err != nil {
			return err
		}
		if e.Set != set || onDisk[e.Path] == nil || !history.IsChange(e) || stays(e) {
			continue
		}
		before, err := history.Previous(p.view, e)
		if err != nil {
			continue // A version that is no longer kept cannot be asked for.
		}
		if rewritten(before, e.State) {
			p.strand(step, onDisk[e.Path], before, e.ID-1)
		}
	}
	return nil
}

// strand notes another file, unless it is or is about to be as it was before.
func (p *planner) strand(step *Step, other *store.Delta, before entry.Entry, point entry.ID) {
	own := p.step(other.Path())
	restoredToo := own != nil && own.Action() != Adjust
	if restoredToo || !rewritten(before, other.After()) {
		return
	}
	s := &p.Stranded
	if s.With == "" || point < s.Point {
		s.With = step.Path
		s.Point = point
	}
	if !slices.Contains(s.Paths, other.Path()) {
		s.Paths = append(s.Paths, other.Path())
	}
}

// rewritten reports whether a file that history has is now there with other content.
func rewritten(before entry.Entry, now entry.State) bool {
	return before.Kind.Regular() && now.Kind.Regular() && !before.SameContent(now)
}
