package store

import (
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/reserve"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
)

// Pebble writes several small files each time it is opened, so any commit that
// is indexed needs room besides its own bytes.
const (
	// Headroom is that room in bytes.
	Headroom = 128 << 10
	// inodeHeadroom is that room in inodes.
	inodeHeadroom = 8
)

// volume describes the store's filesystem. One without a size, such as ramfs, has endless room.
func (h Home) volume() (sysroot.Volume, error) {
	withRoom := func(bytes int64) sysroot.Volume {
		return sysroot.Volume{Free: bytes, Available: bytes, FreeInodes: -1}
	}
	if h.FS != nil {
		if usage, err := h.FS.GetDiskUsage(h.Dir); err == nil {
			return withRoom(int64(usage.AvailBytes)), nil
		}
	}
	volume, err := sysroot.VolumeAt(h.Dir)
	if err != nil || volume.Total > 0 {
		return volume, err
	}
	return withRoom(1 << 62), nil
}

// checkRoom fails before a write that would fill the disk is begun. It leaves
// the blocks that the filesystem keeps for root out of account.
func (h Home) checkRoom(size int64) error {
	volume, err := h.volume()
	switch {
	case err != nil:
		return err
	case volume.Available < size+Headroom:
		return h.noSpace()
	case volume.FreeInodes >= 0 && volume.FreeInodes < inodeHeadroom:
		return fmt.Errorf("%w: %w", h.noSpace(), reserve.ErrNoInodes)
	}
	return nil
}

func (h Home) noSpace() error { return fmt.Errorf("%w for the store in %s", ErrNoSpace, h.Dir) }

// mostRoom returns the bytes that a repair could have at the very best.
func (h Home) mostRoom(volume sysroot.Volume) int64 {
	held, _ := h.pool().Holds(deviceOf(h.path(objectsDir)))
	return volume.Free + held
}

func deviceOf(path string) uint64 {
	var st unix.Stat_t
	_ = unix.Lstat(path, &st) // what is missing is on no device
	return st.Dev
}

func (h Home) pool() *reserve.Pool {
	pool := &reserve.Pool{}
	pool.Add(h.Dir)
	return pool
}

// KeepReserve makes up the reserves for the paths that the view has, if there is
// room. Every writer that is not a repair does so as it closes.
func (v *View) KeepReserve() { v.planReserve()() }

// planReserve is the part of KeepReserve that reads the view. What it returns may
// make thousands of files, and needs neither the view nor the lease.
func (v *View) planReserve() (keep func()) {
	h := v.home
	if h.FS != nil || v.index == nil || v.tip.sequence == 0 || h.IsCopy() {
		return func() {}
	}
	// The paths are counted again each time history doubles, and later every 256 entries.
	last := v.Last()
	edition := uint64(bits.Len64(uint64(min(last, 256)))) + uint64(last/256)
	keepMain := v.planMainReserves(edition)
	keepMounted := v.planMountedReserves(edition)
	return func() {
		keepMain()
		keepMounted()
	}
}

// planMainReserves plans the reserves on the store's filesystem and on the root's.
func (v *View) planMainReserves(edition uint64) (keep func()) {
	h := v.home
	nothing := func() {}
	besideFiles := h.Dir
	if h.makeAnnex() {
		besideFiles = h.Annex
	}
	if !reserve.Due(besideFiles, reserve.Large, edition) && !reserve.Due(h.Dir, reserve.Large, edition) {
		return nothing
	}
	paths, err := v.pathSpares("/")
	if err != nil {
		return nothing // whoever next reads that part of the index reports it
	}
	needs := slices.Concat(commitSpares(len(paths)), paths, upkeepSpares())
	return func() {
		reserve.Keep(besideFiles, reserve.Large, edition, needs)
		if besideFiles != h.Dir {
			reserve.Keep(h.Dir, reserve.Large, edition, append(commitSpares(len(needs)), upkeepSpares()...))
		}
	}
}

// planMountedReserves plans the reserves on the other filesystems that have recorded paths.
func (v *View) planMountedReserves(edition uint64) (keep func()) {
	h := v.home
	needs := map[string][]reserve.Spare{}
	for _, annex := range h.mountedAnnexes(v.wantsAnnex) {
		device := deviceOf(filepath.Dir(annex.Dir))
		if device == deviceOf(h.Dir) || device == deviceOf(filepath.Dir(h.Annex)) {
			continue // A main reserve is on that filesystem.
		}
		if !makeDir(annex.Dir) || !reserve.Due(annex.Dir, reserve.Small, edition) {
			continue
		}
		paths, err := v.pathSpares(annex.Point)
		if err != nil {
			continue // Whoever next reads that part of the index reports it.
		}
		needs[annex.Dir] = paths
	}
	return func() {
		for dir, paths := range needs {
			reserve.Keep(dir, reserve.Small, edition, paths)
		}
	}
}

// mountedAnnexes returns the wanted places for a reserve below the top of the recorded files.
func (h Home) mountedAnnexes(wanted func(sysroot.Annex) bool) []sysroot.Annex {
	if h.Annex == "" {
		return nil
	}
	root, err := sysroot.Open(filepath.Dir(h.Annex))
	if err != nil {
		return nil // A reserve is only a precaution.
	}
	defer root.Close()
	return root.Annexes(wanted)
}

// wantsAnnex reports whether a mount has recorded paths, and a top that is outside the
// scope. Inside it, the reserve would be recorded, and programs would read it as config.
func (v *View) wantsAnnex(annex sysroot.Annex) bool {
	if !v.hasPathOn(annex) {
		return false
	}
	_, rules, err := v.Rules()
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(rules.Roots(), func(root scope.Root) bool { return entry.Within(annex.Point, root.Path) })
}

func (v *View) hasPathOn(annex sysroot.Annex) bool {
	for head, err := range v.Heads(annex.Point) {
		if err != nil {
			return false
		}
		if annex.Serves(head.Path) {
			return true
		}
	}
	return false
}

// makeAnnex reports whether the annex is needed and is there.
func (h Home) makeAnnex() bool {
	if h.Annex == "" || deviceOf(filepath.Dir(h.Annex)) == deviceOf(h.Dir) {
		return false
	}
	return makeDir(h.Annex)
}

// makeDir reports whether a directory is there, after an attempt to make it.
func makeDir(path string) bool {
	_ = os.Mkdir(path, 0o700) // it may be there already
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// commitSpares are for the packs that record a restore of so many paths: one for
// what it found, one for what it made, and one for content that was not yet stored.
func commitSpares(paths int) []reserve.Spare {
	const bytesPerEntry = 128 // compressed
	commit := reserve.File(int64(paths) * bytesPerEntry)
	return []reserve.Spare{commit, commit, reserve.File(64 << 10)}
}

// upkeepSpares are for a prune, a purge and a repair, which each make a dozen files and a few directories.
func upkeepSpares() []reserve.Spare {
	file := reserve.File(0)
	return slices.Repeat([]reserve.Spare{file, file, file, file, reserve.Directory}, 8)
}

// pathSpares lists what it would take to write every path in dir again. A deleted path
// counts as it last was, since that is the likeliest to be restored.
func (v *View) pathSpares(dir string) ([]reserve.Spare, error) {
	const most = reserve.MaxSpares / 2
	var present, deleted []reserve.Spare
	count := func(spares []reserve.Spare, state entry.State) []reserve.Spare {
		switch state.Kind {
		case entry.File:
			return append(spares, reserve.File(state.Size))
		case entry.Link:
			return append(spares, reserve.Link(state.Target))
		case entry.Dir:
			return append(spares, reserve.Directory)
		}
		return spares
	}
	var ids []entry.ID
	for head, err := range v.Heads(dir) {
		if err != nil {
			return nil, err
		}
		if head.Kind != entry.Absent {
			ids = append(ids, head.ID)
		} else if len(deleted) < most {
			last, _ := v.At(head.Path, head.ID-1) // what was pruned cannot be restored
			deleted = count(deleted, last.State)
		}
		if len(ids) == most {
			break
		}
	}
	for batch := range slices.Chunk(ids, 256) {
		entries, err := v.Lookup(batch)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			present = count(present, entries[i].State)
		}
	}
	return slices.Concat(present, deleted), nil
}
