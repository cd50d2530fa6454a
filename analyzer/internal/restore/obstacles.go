package restore

import (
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
	var revived []Step
	blockers := map[string]string{} // by directory; empty if it will be there
	var blocker func(dir string) (string, error)
	blocker = func(dir string) (blocked string, err error) {
		if blocked, ok := blockers[dir]; ok {
			return blocked, nil
		}
		step, planned := p.step(dir), true
		if step == nil {
			planned = false
			if step, blocked, err = p.reviveDirectory(dir); step == nil {
				blockers[dir] = blocked
				return blocked, err
			}
		}
		switch parent, _ := entry.Split(dir); {
		case step.Want.Kind != entry.Dir:
			blocked = dir + " is not to be a directory"
		case step.Have.Kind == entry.Absent:
			blocked, err = blocker(parent)
		}
		if blockers[dir] = blocked; blocked == "" && !planned {
			revived = append(revived, *step)
		}
		return blocked, err
	}
	err := p.drop(func(step *Step) (Reason, string, error) {
		if step.Have.Kind != entry.Absent {
			return "", "", nil
		}
		dir, _ := entry.Split(step.Path)
		blocked, err := blocker(dir)
		if blocked != "" {
			return NoDirectory, blocked, err
		}
		return "", "", err
	})
	if len(revived) > 0 {
		p.Steps = append(p.Steps, revived...)
		p.sortSteps()
	}
	return err
}

// reviveDirectory returns the step that brings back a missing directory, or why
// there can be none. For a directory that is there it returns neither.
func (p *planner) reviveDirectory(dir string) (step *Step, blocked string, err error) {
	if _, err := p.cursor.Dir(dir); !sysroot.Missing(err) {
		return nil, "", err
	}
	switch _, info, err := p.cursor.Stat(dir); {
	case err != nil:
		return nil, "", err
	case info.Kind == entry.Link:
		return nil, dir + " " + sysroot.ErrLink.Error(), nil
	case info.Exists():
		return nil, dir + " is not a directory", nil
	}
	for point := p.view.Last(); ; {
		e, err := p.view.At(dir, point)
		if e.Kind == entry.Dir {
			return &Step{Path: dir, Tier: p.rules.Tier(dir), Want: e.State, From: e.ID}, "", nil
		} else if e.ID == 0 {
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
	holds := map[string]string{}
	for i := range slices.Backward(p.Steps) {
		step := &p.Steps[i]
		if !step.clearsDirectory() {
			continue
		}
		dir, err := p.cursor.Dir(step.Path)
		if err != nil {
			return err
		}
		names, err := dir.List()
		if err != nil {
			return err
		}
		top := p.outermostCarrier(step)
		for _, name := range slices.Sorted(slices.Values(names)) {
			path := entry.Join(step.Path, name)
			child := p.step(path)
			switch {
			case child != nil && child.Action() == Remove:
				holds[step.Path] = holds[path]
				top.shelves = top.shelves || child.SetsAside()
			case child == nil && !staying[path] && top.Action() == Write && !top.Drafted():
				top.shelves = true
			default:
				holds[step.Path] = path
			}
			if holds[step.Path] != "" {
				break
			}
		}
	}
	err := p.drop(func(step *Step) (Reason, string, error) {
		if stays := holds[step.Path]; stays != "" {
			return Occupied, stays, nil
		}
		return "", "", nil
	})
	p.carryAlong()
	return err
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
