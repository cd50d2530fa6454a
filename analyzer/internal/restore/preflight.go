package restore

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/reserve"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// ReadOnlyError says which mounts have to be made writable.
type ReadOnlyError struct{ Mounts []sysroot.ReadOnlyMount }

func (e *ReadOnlyError) Error() string {
	points := make([]string, len(e.Mounts))
	for i, mount := range e.Mounts {
		points[i] = mount.Point
	}
	if len(points) == 1 {
		return points[0] + " is mounted read-only"
	}
	return strings.Join(points, " and ") + " are mounted read-only"
}

// FlagError says that a flag set by chattr is in the way.
type FlagError struct {
	Path  string
	Flags entry.Flags
}

func (e *FlagError) Error() string { return fmt.Sprintf("%s has the %v flag", e.Path, e.Flags) }

// lockedDir is a directory whose flags are lifted while names in it change.
type lockedDir struct {
	Path  store.Text  `json:"path"`
	Flags entry.Flags `json:"flags"`
}

// demand is what a plan needs of one filesystem.
type demand struct {
	path          string
	volume        sysroot.Volume
	bytes, inodes int64
}

// preflight is the state of the checks that refuse a whole plan.
type preflight struct {
	*operation
	cursor   *sysroot.Cursor
	readOnly []sysroot.ReadOnlyMount
	byDevice map[uint64]*demand
	byDir    map[string]*demand
}

// preflight returns the mounts that the plan needs made writable, and fails for
// anything else that would stop it halfway.
func (op *operation) preflight(plan *Plan) ([]sysroot.ReadOnlyMount, error) {
	_, rules, err := op.view.Rules()
	if err != nil {
		return nil, err
	}
	reserves := op.Machine.Root.Reserves()
	reserves.Add(op.Machine.Home.Dir) // a trial may name another store than the machine was opened with
	op.drawOnAnnexes(plan)
	reserves.Refresh()
	f := &preflight{operation: op, cursor: scan.Cursor(op.Machine.Root, rules), byDevice: map[uint64]*demand{}, byDir: map[string]*demand{}}
	defer f.cursor.Close()
	for i := range plan.Steps {
		if err := f.check(plan, &plan.Steps[i]); err != nil {
			return nil, err
		}
	}
	for device, need := range f.byDevice {
		if err := f.checkRoom(device, need); err != nil {
			return nil, err
		}
	}
	return f.readOnly, nil
}

// drawOnAnnexes lets writes spend the reserves of the mounted filesystems that a plan writes on.
func (op *operation) drawOnAnnexes(plan *Plan) {
	written := func(annex sysroot.Annex) bool {
		return slices.ContainsFunc(plan.Steps, func(step Step) bool { return annex.Serves(step.Path) })
	}
	for _, annex := range op.Machine.Root.Annexes(written) {
		op.Machine.Root.Reserves().Add(annex.Dir)
	}
}

func (f *preflight) check(plan *Plan, step *Step) error {
	if step.Have.Flags != 0 && !f.options.Force {
		return &FlagError{step.Path, step.Have.Flags}
	}
	path, _ := entry.Split(step.Path)
	if step.Action() == Adjust && step.Have.Kind == entry.Dir {
		path = step.Path // it may be a mount point
	}
	if plan.carrier(step.Path) == nil {
		dir, err := f.cursor.Dir(path)
		if err != nil {
			return err
		}
		if err := f.noteFilesystem(dir); err != nil {
			return err
		}
		if err := f.checkLocked(plan, step, path, dir.Info().Flags); err != nil {
			return err
		}
	}
	need := f.byDir[path]
	if step.Action() != Adjust {
		f.byDir[step.Path] = need
	}
	if step.Action() == Write {
		need.inodes++
		if step.Want.Kind == entry.File {
			need.bytes += step.Want.Size
		}
	}
	return nil
}

// checkLocked deals with flags on a directory in which a step changes a name. They refuse
// the plan unless it is forced. A directory with a step of its own is unlocked by that step.
func (f *preflight) checkLocked(plan *Plan, step *Step, dir string, flags entry.Flags) error {
	if flags == 0 || step.Action() == Adjust || plan.step(dir) != nil {
		return nil
	}
	if !f.options.Force {
		return &FlagError{dir, flags}
	}
	locked := lockedDir{store.Text(dir), flags}
	if !slices.Contains(plan.locked, locked) {
		plan.locked = append(plan.locked, locked)
	}
	return nil
}

// noteFilesystem notes the filesystem of a directory that will be written in.
func (f *preflight) noteFilesystem(dir *sysroot.Dir) error {
	if f.byDir[dir.Path()] != nil {
		return nil
	}
	readOnly, volume, err := withMountOf(f.readOnly, f.Machine.Root, dir)
	if err != nil {
		return err
	}
	f.readOnly = readOnly
	device := dir.Info().Device
	if f.byDevice[device] == nil {
		f.byDevice[device] = &demand{path: dir.Path(), volume: volume}
	}
	f.byDir[dir.Path()] = f.byDevice[device]
	return nil
}

// withMountOf adds to mounts that of a directory if it is read-only, and describes its filesystem.
func withMountOf(mounts []sysroot.ReadOnlyMount, root *sysroot.Root, dir *sysroot.Dir) ([]sysroot.ReadOnlyMount, sysroot.Volume, error) {
	volume, err := dir.Volume()
	if err != nil || !volume.ReadOnly {
		return mounts, volume, err
	}
	resolved, err := root.Resolve(dir.Path())
	return withMount(mounts, root.HostPath(resolved)), volume, err
}

// withMount adds to mounts the one that holds a host path.
func withMount(mounts []sysroot.ReadOnlyMount, host string) []sysroot.ReadOnlyMount {
	if mount := sysroot.FindReadOnlyMount(host); !slices.Contains(mounts, mount) {
		return append(mounts, mount)
	}
	return mounts
}

// checkRoom refuses a plan that cannot fit even if all that statfs calls free can
// be had, and the reserves too. Trying it would only use those up. Whether any
// other plan fits is found out by writing it.
func (f *preflight) checkRoom(device uint64, need *demand) error {
	bytes, inodes := need.volume.Free, need.volume.FreeInodes
	lacksBytes := func() bool { return need.volume.Total > 0 && need.bytes > bytes }
	lacksInodes := func() bool { return need.volume.FreeInodes >= 0 && need.inodes > inodes }
	if !lacksBytes() && !lacksInodes() {
		return nil
	}
	heldBytes, heldInodes := f.Machine.Root.Reserves().Holds(device)
	bytes += heldBytes
	inodes += heldInodes
	var err error
	switch {
	case lacksBytes():
		err = fmt.Errorf("%w: no room for %s", unix.ENOSPC, humanize.IBytes(uint64(need.bytes)))
	case lacksInodes():
		err = fmt.Errorf("%w: %d are needed", reserve.ErrNoInodes, need.inodes)
	default:
		return nil
	}
	return &fs.PathError{Op: "restore into", Path: need.path, Err: err}
}
