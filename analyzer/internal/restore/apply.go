package restore

import (
	"fmt"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
)

const (
	// manySteps is the size of plan above which syncing whole filesystems is
	// quicker than syncing file by file, even though it flushes others' data too.
	manySteps = 64
	// syncers is how many syncs are in flight at once, so that they share journal commits.
	syncers = 16
	// longName leaves room for a temporary name's additions within NAME_MAX.
	longName = 200
)

// work is the changes that a plan makes to the disk.
//
// A new file, or a whole new tree, is built under a temporary name beside its
// place and then exchanged with what is there. A tree that is to go is renamed
// to that same name. So each outermost step is one atomic rename, which carries
// the steps below it along.
type work struct {
	*Engine
	*Plan
	rules  *scope.Scope
	suffix string
	placed map[string]bool
}

func (op *operation) newWork(plan *Plan, token string) (*work, error) {
	_, rules, err := op.view.Rules()
	if err != nil {
		return nil, err
	}
	op.drawOnAnnexes(plan) // A recovery can write without a preflight.
	return &work{Engine: op.Engine, Plan: plan, rules: rules, suffix: ".sc-tmp-" + token, placed: map[string]bool{}}, nil
}

func (w *work) cursor() *sysroot.Cursor { return scan.Cursor(w.Machine.Root, w.rules) }

// aside returns the temporary path beside path.
func (w *work) aside(path string) string {
	dir, name := entry.Split(path)
	if len(name) > longName {
		hash := entry.Sum([]byte(name))
		name = fmt.Sprintf("%s-%x", name[:longName], hash[:8])
	}
	return entry.Join(dir, "."+name+w.suffix)
}

// stagedPath returns where a step's new state is built.
func (w *work) stagedPath(path string) string {
	top := path
	for parent := w.carrier(top); parent != nil; parent = w.carrier(top) {
		top = parent.Path
	}
	return w.aside(top) + path[len(top):]
}

// apply calls sweep once everything is in place, to deal with what was displaced.
func (w *work) apply(sweep func() error) error {
	for _, phase := range []func() error{w.unlock, w.stage, w.syncStaged, w.place, w.adjust, sweep, w.lock, w.syncPlaced} {
		if err := phase(); err != nil {
			return err
		}
	}
	w.checkpoint(Applied)
	return nil
}

func (w *work) where(keep func(*Step) bool) []*Step {
	var steps []*Step
	for i := range w.Steps {
		if keep(&w.Steps[i]) {
			steps = append(steps, &w.Steps[i])
		}
	}
	return steps
}

// syncsEach reports whether files are synced as they are written.
func (w *work) syncsEach() bool { return len(w.Steps) <= manySteps || !sysroot.SyncfsReportsErrors() }

// act is something done to the name in dir that stands for a step.
type act func(step *Step, dir *sysroot.Dir, name string) error

// inOrder does something for each step, at the path that locate gives for it.
func (w *work) inOrder(steps []*Step, phase Phase, locate func(string) string, do act) error {
	cursor := w.cursor()
	defer cursor.Close()
	for _, step := range steps {
		parent, name := entry.Split(locate(step.Path))
		dir, err := cursor.Dir(parent)
		if err != nil {
			return err
		}
		if err := do(step, dir, name); err != nil {
			return err
		}
		w.checkpoint(phase)
	}
	return nil
}

// atOnce is inOrder for steps that do not depend on each other.
func (w *work) atOnce(steps []*Step, phase Phase, locate func(string) string, do act) error {
	workers := parallel.Workers()
	if w.syncsEach() {
		workers = syncers
	}
	return parallel.RunsOn(workers, steps, func(run []*Step) error { return w.inOrder(run, phase, locate, do) })
}

func inPlace(path string) string { return path }

func (w *work) unlock() error {
	flagged := w.where(func(s *Step) bool { return s.Have.Flags != 0 })
	return w.setFlags(flagged, Unlocked, func(*Step) entry.Flags { return 0 })
}

// lock comes last, since a flagged file cannot be renamed.
func (w *work) lock() error {
	flagged := w.where(func(s *Step) bool { return s.Want.Flags != 0 })
	return w.setFlags(flagged, Locked, func(s *Step) entry.Flags { return s.Want.Flags })
}

// setFlags sets the flags of some steps' paths, and then those of the locked directories.
func (w *work) setFlags(flagged []*Step, phase Phase, flagsFor func(*Step) entry.Flags) error {
	for _, dir := range w.locked {
		state := entry.State{Metadata: entry.Metadata{Flags: dir.Flags}}
		flagged = append(flagged, &Step{Path: string(dir.Path), Have: state, Want: state})
	}
	return w.inOrder(flagged, phase, inPlace, func(step *Step, dir *sysroot.Dir, name string) error {
		if name == "" {
			name = "."
		}
		return dir.SetFlags(name, flagsFor(step))
	})
}

// stage builds the new files and trees under their temporary names. Directories get
// their metadata last, so that nothing inside inherits from it. The outermost get it
// last of all, so that no other user can enter a tree before it is complete.
func (w *work) stage() error {
	dirs := w.where(func(s *Step) bool { return s.Action() == Write && s.Want.Kind == entry.Dir })
	files := w.where(func(s *Step) bool { return s.Action() == Write && s.Want.Kind != entry.Dir })
	tops, branches := w.branches(dirs)
	if err := w.atOnce(tops, Staged, w.stagedPath, w.stageDirectory); err != nil {
		return err
	}
	err := parallel.Runs(branches, func(run [][]*Step) error {
		return w.inOrder(slices.Concat(run...), Staged, w.stagedPath, w.stageDirectory)
	})
	if err != nil {
		return err
	}
	if err := w.atOnce(files, Staged, w.stagedPath, w.stageFile); err != nil {
		return err
	}
	if err := w.atOnce(slices.Concat(branches...), Synced, w.stagedPath, w.setMetadata); err != nil {
		return err
	}
	return w.atOnce(tops, Synced, w.stagedPath, w.setMetadata)
}

// branches divides sorted new directories into the outermost and the trees just
// inside those, which do not depend on each other.
func (w *work) branches(dirs []*Step) (tops []*Step, branches [][]*Step) {
	branchOf := make(map[*Step]int, len(dirs))
	for _, dir := range dirs {
		parent := w.carrier(dir.Path)
		if parent == nil {
			tops = append(tops, dir)
			continue
		}
		i, known := branchOf[parent]
		if !known {
			i = len(branches)
			branches = append(branches, nil)
		}
		branchOf[dir] = i
		branches[i] = append(branches[i], dir)
	}
	return tops, branches
}

func (w *work) stageDirectory(step *Step, dir *sysroot.Dir, name string) error {
	info, err := dir.Mkdir(name)
	step.inode = info.Stamp.Inode
	return err
}

func (w *work) stageFile(step *Step, dir *sysroot.Dir, name string) error {
	content, err := step.Content()
	if err != nil {
		return err
	}
	got, err := dir.Create(name, step.Want, content, w.syncsEach())
	if err != nil {
		return err
	}
	step.acceptMetadata(got)
	return nil
}

func (w *work) setMetadata(step *Step, dir *sysroot.Dir, name string) error {
	meant := sysroot.Info{Kind: step.Want.Kind, Stamp: entry.Stamp{Inode: step.inode}}
	if meant.Kind.Regular() {
		meant.Kind = entry.File
	}
	got, err := dir.SetMetadata(name, meant, step.Want.Metadata, w.syncsEach())
	if err != nil {
		return err
	}
	step.acceptMetadata(got)
	return nil
}

// acceptMetadata makes Want what the filesystem gave, such as a label of its own, so
// that the recorder finds nothing to add. Flags are yet to be set.
func (s *Step) acceptMetadata(got entry.Metadata) {
	got.Flags = s.Want.Flags
	s.Want.Metadata = got
}

func (w *work) outermost() []*Step {
	return w.where(func(s *Step) bool { return s.Action() != Adjust && w.carrier(s.Path) == nil })
}

func (w *work) place() error {
	return w.inOrder(w.outermost(), Placed, inPlace, w.placeOne)
}

func (w *work) placeOne(step *Step, dir *sysroot.Dir, name string) error {
	_, aside := entry.Split(w.aside(step.Path))
	var err error
	if step.Action() == Remove {
		err = dir.Displace(name, aside)
	} else {
		err = dir.Place(aside, name)
	}
	if err != nil {
		return err
	}
	w.placed[step.Path] = true
	return nil
}

func (w *work) adjust() error {
	return w.atOnce(w.where(func(s *Step) bool { return s.Action() == Adjust }), Placed, inPlace, w.setMetadata)
}

// syncStaged syncs what a large plan has staged. A small plan's files were synced as they were written.
func (w *work) syncStaged() error {
	if w.syncsEach() || !slices.ContainsFunc(w.Steps, func(s Step) bool { return s.Action() == Write }) {
		return nil
	}
	return w.syncPlaced()
}

func (w *work) syncPlaced() error {
	var dirs []string
	for _, step := range w.where(func(s *Step) bool { return w.carrier(s.Path) == nil }) {
		dir, _ := entry.Split(step.Path)
		if step.Action() == Adjust && step.Have.Kind == entry.Dir {
			dir = step.Path // it may be a mount point
		}
		dirs = append(dirs, dir)
	}
	return w.syncDirs(dirs)
}

func (w *work) syncDirs(paths []string) error {
	slices.Sort(paths)
	cursor := w.cursor()
	defer cursor.Close()
	synced := map[uint64]bool{}
	for _, path := range slices.Compact(paths) {
		dir, err := cursor.Dir(path)
		if err != nil {
			return err
		}
		switch {
		case w.syncsEach():
			err = dir.Sync()
		case !synced[dir.Info().Device]:
			synced[dir.Info().Device] = true
			err = dir.SyncFilesystem()
		}
		if err != nil {
			return err
		}
	}
	w.checkpoint(Synced)
	return nil
}
