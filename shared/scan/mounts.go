package scan

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/fstab"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// mountPoints are the mount points met at, above and below the roots. A
// filesystem is known by its mount point, which unlike its device number or
// UUID is the same from rescue media and on a cloned disk.
var mountPoints = store.DeclareFact(store.FactKind[store.Paths]{Name: "mounts", Reach: store.Replicated})

// mountState is what one scan knows of mounts.
type mountState struct {
	known    []string // as stored
	relevant []string // those of known that the scan reaches
	seen     []string // met by the walk
}

func (s *Scanner) knownMounts(v *store.View, rules *scope.Scope, targets []Target) (mountState, error) {
	known, _, err := mountPoints.Get(v)
	state := mountState{known: known}
	for _, point := range known {
		reached := slices.ContainsFunc(targets, func(t Target) bool { return related(t.Path, point) })
		if reached && slices.ContainsFunc(rules.Roots(), func(r scope.Root) bool { return related(r.Path, point) }) {
			state.relevant = append(state.relevant, point)
		}
	}
	return state, err
}

func related(a, b string) bool { return entry.Within(a, b) || entry.Within(b, a) }

// currentMounts returns the mount points to remember after this scan. Only a
// scan of the whole scope can tell that one is gone for good.
func (s *Survey) currentMounts() []string {
	hidden := newPathSet(s.unseen)
	points := slices.Clone(s.mounts.seen)
	for _, point := range s.mounts.known {
		if !s.whole || hidden.holds(point) {
			points = append(points, point)
		}
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// checkMounts sorts out those of the ordered mount points whose filesystem cannot be read now.
func (s *Survey) checkMounts(rules *scope.Scope, points []string) {
	cursor := Cursor(s.scanner.Machine.Root, rules)
	defer cursor.Close()
	s.Away = nil
	for _, point := range points {
		if s.outOfReach(point) {
			continue
		}
		away, err := s.scanner.isAway(cursor, rules, point)
		if err != nil {
			s.Failed = append(s.Failed, point)
			s.leaveOut(Trouble{Path: point, Err: err})
		} else if away {
			s.Away = append(s.Away, point)
			s.unseen = append(s.unseen, point)
		}
	}
}

func (s *Survey) outOfReach(path string) bool {
	return entry.WithinAny(path, s.Away) || entry.WithinAny(path, s.Failed)
}

// isAway fails only if the disk does.
func (s *Scanner) isAway(cursor *sysroot.Cursor, rules *scope.Scope, point string) (bool, error) {
	dir, err := cursor.Dir(point)
	if errors.Is(err, unix.EIO) {
		return false, err
	}
	if err != nil {
		// Nothing is away if the mount point itself was deleted from a recorded directory.
		_, inRoot := rules.RootOf(point)
		deleted := sysroot.Missing(err) && inRoot && !isRoot(rules, point)
		return !deleted, nil
	}
	return !dir.Info().MountPoint && !s.merged(rules, point), nil
}

// merged reports whether what was mounted at point has been moved for good onto
// the filesystem above: files are there, and fstab does not expect a mount.
func (s *Scanner) merged(rules *scope.Scope, point string) bool {
	table, _ := s.Machine.Root.ReadFile(fstab.Path, s.Limits.Content)
	if slices.ContainsFunc(fstab.Parse(string(table)), func(m fstab.Mount) bool { return m.Point == point }) {
		return false
	}
	probe := Scanner{Machine: s.Machine, Limits: s.Limits}
	return slices.ContainsFunc(probe.listTrees(rules, point), func(found sighting) bool { return found.kind != entry.Dir })
}

// mountOf returns the innermost of the sorted mount points that holds path, or "".
func mountOf(points []string, path string) string {
	for _, point := range slices.Backward(points) {
		if entry.Within(path, point) {
			return point
		}
	}
	return ""
}
