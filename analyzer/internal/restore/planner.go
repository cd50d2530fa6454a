package restore

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// planner turns a selection's goals into steps that can all be carried out.
type planner struct {
	*operation
	*Plan
	selection *selection
	rules     *scope.Scope
	cursor    *sysroot.Cursor
	decided   map[string]bool
	// unremoved are the states of the fingerprint-only files that were to be removed, but stay.
	unremoved map[string]entry.State
	contents  verifier
	room      atomic.Int64 // for more bytes of content in the steps
	letGo     bool         // of all content, for want of room
	source    entry.ID     // of the only path
}

func (op *operation) plan(selector Selector) (*Plan, error) {
	sel, err := selector(op)
	if err != nil {
		return nil, err
	}
	_, rules, err := op.view.Rules()
	if err != nil {
		return nil, err
	}
	p := &planner{operation: op, Plan: &Plan{undo: sel.undo, Kept: sel.kept}, selection: sel, rules: rules, decided: map[string]bool{}}
	p.unremoved = map[string]entry.State{}
	p.cursor = scan.Cursor(op.Machine.Root, rules)
	defer p.cursor.Close()
	p.room.Store(cmp.Or(op.mostHeld, maxHeld))
	p.contents.verdicts = map[entry.Hash]*verdict{}
	defer p.contents.running.Wait()
	for _, pass := range []func() error{
		p.gatherGoals, p.gatherNew, p.gatherStrays,
		p.checkKeyPairs, p.checkInodes, p.checkContent, p.checkDirectoriesExist, p.checkDirectoriesEmpty, p.supplyLabels,
		p.notePackages, p.noteStranded, p.checkOnlyPath, p.noteSource,
	} {
		if err := pass(); err != nil {
			return nil, err
		}
	}
	p.noteGenerated()
	p.noteExposed()
	p.spareUsers()
	sortLeftovers(p.Kept)
	sortLeftovers(p.Leftovers)
	return p.Plan, nil
}

// checkOnlyPath refuses a restore of one path if an obstacle has left no step for it.
func (p *planner) checkOnlyPath() error {
	only := p.selection.only
	if only == "" || p.step(only) != nil {
		return nil
	}
	for _, left := range p.Leftovers {
		if entry.Within(only, left.Path) {
			return left
		}
	}
	return nil
}

func (p *planner) noteSource() (err error) {
	// A path whose metadata needs no change may still differ from the entry in content.
	mayDiffer := len(p.Steps) == 0 && p.options.MetadataOnly
	if p.source == 0 || mayDiffer {
		return nil
	}
	p.Source, err = p.view.Entry(p.source)
	return err
}

// spareUsers lists as kept, and not as failed, what a user has put out of a restore's
// reach in their own area. Otherwise any user could make root's restores fail.
func (p *planner) spareUsers() {
	if !p.selection.sparesUsers {
		return
	}
	var failed []Leftover
	for _, left := range p.Leftovers {
		area := p.rules.UserArea(left.Path)
		named := slices.ContainsFunc(p.selection.named, func(path string) bool { return p.rules.UserArea(path) == area })
		ofUser := area != "" && area != "/root/.ssh" && !named
		machinesFault := left.Reason == Damaged || left.Reason == NotMounted
		if ofUser && !machinesFault {
			p.Kept = append(p.Kept, left)
		} else {
			failed = append(failed, left)
		}
	}
	p.Leftovers = failed
}

func (p *planner) gatherGoals() error { return p.gather(p.selection.request, p.selection.goal) }

// gatherStrays looks into the directories that are to go.
func (p *planner) gatherStrays() error {
	var request scan.Request
	for i := range p.Steps {
		if step := &p.Steps[i]; step.clearsDirectory() && p.carrier(step.Path) == nil {
			request.Targets = append(request.Targets, scan.Target{Path: step.Path, Tree: true})
		}
	}
	if len(request.Targets) == 0 {
		return nil
	}
	return p.gather(request, func(d *store.Delta) (goal, error) {
		switch {
		case d.After().Kind == entry.Absent:
			return goal{}, nil
		case p.selection.stray != nil:
			return p.selection.stray(d)
		}
		return goalOf(entry.Entry{}), nil
	})
}

func (p *planner) gather(request scan.Request, ask func(*store.Delta) (goal, error)) error {
	survey, err := p.survey(request)
	if err != nil {
		return err
	}
	survey.Expect = p.selection.expect
	p.Steps = slices.Grow(p.Steps, min(survey.Len(), 1<<15))
	err = survey.Each(p.view, func(d *store.Delta) error {
		if p.decided[d.Path()] {
			return nil
		}
		g, err := ask(d)
		if err != nil {
			return err
		}
		before := len(p.Steps)
		p.pursue(d, g)
		p.letGoIfFull()
		return p.expectContent(p.Steps[before:])
	})
	if err != nil {
		return err
	}
	p.sortSteps()
	return p.noteUnseenTrees(survey)
}

// noteUnseenTrees lists the trees that a survey could not read. Want of permission
// refuses the restore, except in a user's own directory.
func (p *planner) noteUnseenTrees(survey *scan.Survey) (err error) {
	for _, point := range survey.Away {
		err = errors.Join(err, p.noteUnseen(Leftover{Path: point, Reason: NotMounted}, false))
	}
	for _, trouble := range survey.Troubles {
		if errors.Is(trouble.Err, fs.ErrPermission) && !trouble.UsersOwn {
			return trouble.Err
		}
		tree := Leftover{Path: trouble.Path, Reason: Unreachable, Detail: trouble.Err.Error()}
		err = errors.Join(err, p.noteUnseen(tree, !trouble.UsersOwn))
	}
	return err
}

func (p *planner) sortSteps() {
	sort.Slice(p.Steps, func(i, j int) bool { return p.Steps[i].Path < p.Steps[j].Path })
}

func (p *planner) noteUnseen(tree Leftover, faulty bool) (err error) {
	concerned := true
	if p.selection.concerns != nil {
		concerned, err = p.selection.concerns(tree.Path, faulty)
	}
	switch {
	case p.decided[tree.Path]:
	case concerned:
		p.Leftovers = append(p.Leftovers, tree)
	default:
		p.Kept = append(p.Kept, tree)
	}
	p.decided[tree.Path] = true
	return err
}

// pursue adds the step, if any, that comes as near to a goal as is safe.
func (p *planner) pursue(d *store.Delta, g goal) {
	path := d.Path()
	if g.wanted || g.keepContent != "" || g.denied.Reason != "" {
		p.decided[path] = true
	}
	if path == p.selection.only {
		p.source = g.from
	}
	if g.denied.Reason != "" {
		p.leave(path, g.denied.Reason, g.denied.Detail)
		return
	}
	have, want := p.asStored(path, d.After()), p.asStored(path, g.state)
	contentDiffers := !g.wanted || !have.SameContent(want)
	if g.keepContent != "" && contentDiffers && !p.options.MetadataOnly {
		p.Kept = append(p.Kept, Leftover{Path: path, Reason: g.keepContent})
	}
	if !g.wanted {
		return
	}
	want, obstacle := reachable(have, want, g, p.options.MetadataOnly || g.keepContent != "")
	worthTelling := obstacle != OtherKind || path == p.selection.only
	if obstacle != "" && worthTelling {
		p.leave(path, obstacle, "")
	}
	if obstacle != "" && g.state.Kind == entry.Absent {
		p.unremoved[path] = have
	}
	if want.Kind != entry.Absent {
		want = p.asStored(path, want) // a file that is opened again is stored again
		want.Metadata = keepingLabel(want.Metadata, have.Metadata)
		if !sameButFlags(have, want) && want.Kind != entry.Link {
			want.Flags |= g.keepFlags
		}
	}
	if have.Same(want) {
		return
	}
	step := Step{Path: path, Tier: p.rules.Tier(path), Have: have, Want: want, From: g.from}
	step.Want.Target = strings.Clone(want.Target) // It is part of an entry's whole stored line.
	step.supply = g.supply
	step.through = g.through
	step.amended = step.Drafted() || step.Merged() || want.Kind != g.state.Kind || !want.Same(g.state)
	if p.hasRoomFor(deltaSize + len(d.Content())) {
		seen := *d // or it would keep its whole batch alive
		step.seen = &seen
	}
	p.Steps = append(p.Steps, step)
}

const (
	// maxHeld bounds the bytes that a plan keeps of what it has read. It has room for a usual /etc.
	maxHeld = 10 << 20
	// maxHeldInPreview is less, since a preview writes nothing, and a diagnosis keeps several.
	maxHeldInPreview = 1 << 20
	// deltaSize is about what a reading takes besides its content.
	deltaSize = 1 << 10
)

// hasRoomFor reports whether a step may hold on to that many bytes, so as not to read them twice.
func (p *planner) hasRoomFor(size int) bool {
	return p.room.Add(-int64(size)) >= 0
}

// letGoIfFull gives up all that the plan has kept, once that has outgrown its room. Most of such
// a plan has to be read a second time anyway, and its steps need the memory.
func (p *planner) letGoIfFull() {
	if p.letGo || p.room.Load() >= 0 {
		return
	}
	p.letGo = true
	p.contents.running.Wait()
	for _, found := range p.contents.verdicts {
		found.content = nil
	}
	for i := range p.Steps {
		p.Steps[i].seen = nil
	}
}

func (p *planner) leave(path string, reason Reason, detail string) {
	p.Leftovers = append(p.Leftovers, Leftover{Path: path, Reason: reason, Detail: detail})
}

// drop takes out of the plan each step against which obstacle has a reason.
// The steps stay in place until all have been judged.
func (p *planner) drop(obstacle func(*Step) (reason Reason, detail string, err error)) error {
	dropped := map[string]bool{}
	for i := range p.Steps {
		reason, detail, err := obstacle(&p.Steps[i])
		if err != nil {
			return err
		}
		if reason != "" {
			dropped[p.Steps[i].Path] = true
			p.leave(p.Steps[i].Path, reason, detail)
		}
	}
	if len(dropped) > 0 {
		p.Steps = slices.DeleteFunc(p.Steps, func(s Step) bool { return dropped[s.Path] })
	}
	return nil
}
