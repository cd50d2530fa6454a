package restore

import (
	"cmp"
	"errors"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// checkInodes finds what a state does not tell: special files, mounts and hard links.
func (p *planner) checkInodes() error {
	return p.drop(func(step *Step) (Reason, string, error) {
		if parent := p.carrier(step.Path); parent != nil && parent.Have.Kind != entry.Dir {
			return "", "", nil
		}
		dir, info, err := p.cursor.Stat(step.Path)
		if err != nil {
			return "", "", err
		}
		step.inode = info.Stamp.Inode
		root, _ := p.rules.RootOf(step.Path)
		adjust := step.Action() == Adjust
		switch {
		case info.Special && !p.options.Force:
			return Special, "", nil
		case step.unlisted && info.Kind != entry.Absent:
			return InTheWay, "", nil
		case info.MountPoint && info.Kind == entry.File && step.Want.Kind.Regular():
			reason, err := MountedFileObstacle(dir, step.Path)
			return reason, "", err
		case info.MountPoint && !adjust:
			return MountPoint, "", nil
		case adjust && root.User && info.Kind == entry.File && info.Links > 1:
			return HardLinked, "", nil // it could be someone else's file
		}
		return "", "", nil
	})
}

// MountedFileObstacle says why a file in dir that is itself a mount cannot be written over, if it cannot.
func MountedFileObstacle(dir *sysroot.Dir, path string) (Reason, error) {
	_, name := entry.Split(path)
	readOnly, err := dir.ReadOnlyAt(name)
	if err != nil || !readOnly {
		return "", err
	}
	return MountedReadOnly, nil
}

// checkDirectoriesExist makes sure that each new path has a directory to go in,
// bringing back a deleted one as it was last recorded.
func (p *planner) checkDirectoriesExist() error {
	parents := &parentFinder{planner: p, obstacles: map[string]string{}}
	err := p.drop(func(step *Step) (Reason, string, error) {
		if step.Have.Kind != entry.Absent {
			return "", "", nil
		}
		dir, _ := entry.Split(step.Path)
		obstacle, err := parents.obstacleTo(dir)
		if err != nil || obstacle == "" {
			return "", "", err
		}
		return NoDirectory, obstacle, nil
	})
	if err != nil {
		return err
	}
	if len(parents.revived) > 0 {
		p.Steps = append(p.Steps, parents.revived...)
		p.sortSteps()
	}
	return nil
}

// parentFinder works out whether the directories that new paths go in will be there.
type parentFinder struct {
	*planner
	obstacles map[string]string // the answers so far, by directory
	revived   []Step            // the steps that bring back deleted directories
}

// obstacleTo says why a directory will not be there after the plan, or "" if it will.
func (f *parentFinder) obstacleTo(dir string) (string, error) {
	if obstacle, known := f.obstacles[dir]; known {
		return obstacle, nil
	}
	obstacle, err := f.findObstacle(dir)
	f.obstacles[dir] = obstacle
	return obstacle, err
}

func (f *parentFinder) findObstacle(dir string) (string, error) {
	parent, _ := entry.Split(dir)
	if planned := f.step(dir); planned != nil {
		switch {
		case planned.Want.Kind != entry.Dir:
			return dir + " is not to be a directory", nil
		case planned.Have.Kind == entry.Absent:
			return f.obstacleTo(parent)
		}
		return "", nil
	}
	revival, obstacle, err := f.reviveDirectory(dir)
	if revival == nil {
		return obstacle, err
	}
	obstacle, err = f.obstacleTo(parent)
	if err != nil || obstacle != "" {
		return obstacle, err
	}
	f.revived = append(f.revived, *revival)
	return "", nil
}

// reviveDirectory returns the step that brings back a missing directory, or why
// there can be none. For a directory that is there it returns neither.
func (p *planner) reviveDirectory(dir string) (step *Step, blocked string, err error) {
	if _, err := p.cursor.Dir(dir); !sysroot.Missing(err) {
		return nil, "", err
	}
	_, info, err := p.cursor.Stat(dir)
	switch {
	case err != nil:
		return nil, "", err
	case info.Kind == entry.Link:
		return nil, dir + " " + sysroot.ErrLink.Error(), nil
	case info.Exists():
		return nil, dir + " is not a directory", nil
	}
	point := p.view.Last()
	for {
		e, err := p.view.At(dir, point)
		if e.Kind == entry.Dir {
			return &Step{Path: dir, Tier: p.rules.Tier(dir), Want: e.State, From: e.ID}, "", nil
		}
		if e.ID == 0 {
			if errors.Is(err, store.ErrNotKept) {
				err = nil
			}
			return nil, dir + " is missing, and history does not have it", err
		}
		point = e.ID - 1
	}
}

// checkDirectoriesEmpty keeps any directory that holds something which is not to go.
// A directory that stands where a stored version belongs does not stay just because
// history cannot keep what it holds: it is shelved whole.
func (p *planner) checkDirectoriesEmpty() error {
	staying := map[string]bool{}
	for _, left := range slices.Concat(p.Kept, p.Leftovers) {
		staying[left.Path] = staying[left.Path] || !isUnstorable(left)
	}
	onPurpose := map[string]bool{}
	for _, kept := range p.Kept {
		onPurpose[kept.Path] = kept.Reason != NotMounted && kept.Reason != Unreachable
	}
	occupants := map[string]string{}
	harmless := map[string]bool{}
	for i := range slices.Backward(p.Steps) { // A directory is judged after those inside it.
		step := &p.Steps[i]
		if !step.clearsDirectory() {
			continue
		}
		occupant, err := p.findOccupant(step, staying, onPurpose, occupants)
		if err != nil {
			return err
		}
		occupants[step.Path] = occupant
		// It is a failure if the directory stands in the way of something, or is all that was asked for.
		onlyToGo := p.outermostCarrier(step).Action() == Remove && p.selection.only == ""
		harmless[step.Path] = onlyToGo && onPurpose[occupant]
	}
	err := p.drop(func(step *Step) (Reason, string, error) {
		if stays := occupants[step.Path]; stays != "" {
			return Occupied, stays, nil
		}
		return "", "", nil
	})
	p.keepHolders(harmless)
	p.carryAlong()
	return err
}

// keepHolders lists as kept, and not as failed, the directories that stay only for the sake of kept files.
func (p *planner) keepHolders(holders map[string]bool) {
	var failed []Leftover
	for _, left := range p.Leftovers {
		if holders[left.Path] {
			p.Kept = append(p.Kept, left)
		} else {
			failed = append(failed, left)
		}
	}
	p.Leftovers = failed
}

// findOccupant returns the first path that keeps a step from clearing its directory,
// or "". One that is kept on purpose is returned only if there is no other. occupants
// has the answers for the directories inside it. On the way, it marks the outermost
// step if that will have to shelve the directory.
func (p *planner) findOccupant(step *Step, staying, onPurpose map[string]bool, occupants map[string]string) (string, error) {
	dir, err := p.cursor.Dir(step.Path)
	if err != nil {
		return "", err
	}
	names, err := dir.List()
	if err != nil {
		return "", err
	}
	top := p.outermostCarrier(step)
	firstKept := ""
	for _, name := range slices.Sorted(slices.Values(names)) {
		path := entry.Join(step.Path, name)
		child := p.step(path)
		occupant := ""
		switch {
		case child != nil && child.Action() == Remove:
			top.shelves = top.shelves || child.SetsAside()
			occupant = occupants[path]
		case child == nil && !staying[path] && top.Action() == Write && !top.Drafted():
			top.shelves = true
		default:
			occupant = path
		}
		if occupant != "" && !onPurpose[occupant] {
			return occupant, nil
		}
		firstKept = cmp.Or(firstKept, occupant)
	}
	return firstKept, nil
}

// carryAlong makes steps of the fingerprint-only files that go with a shelved directory.
func (p *planner) carryAlong() {
	var carried []Step
	p.Leftovers = slices.DeleteFunc(p.Leftovers, func(left Leftover) bool {
		parent := p.carrier(left.Path)
		if !isUnstorable(left) || parent == nil || !parent.clearsDirectory() {
			return false
		}
		if have, known := p.unremoved[left.Path]; known {
			carried = append(carried, Step{Path: left.Path, Tier: p.rules.Tier(left.Path), Have: have})
		}
		return true
	})
	if len(carried) > 0 {
		p.Steps = append(p.Steps, carried...)
		p.sortSteps()
	}
}

func isUnstorable(left Leftover) bool {
	return left.Reason == Protected || left.Reason == TooLarge || left.Reason == Special
}

// outermostCarrier returns the step whose rename carries a step along, which may be the step itself.
func (p *Plan) outermostCarrier(step *Step) *Step {
	for parent := p.carrier(step.Path); parent != nil; parent = p.carrier(step.Path) {
		step = parent
	}
	return step
}
