package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
)

// sighting is a path as a listing showed it.
type sighting struct {
	path  string
	stamp entry.Stamp
	kind  entry.Kind
	mode  entry.Mode
}

func sight(path string, info sysroot.Info) sighting {
	return sighting{path: path, stamp: info.Stamp, kind: info.Kind, mode: info.Mode}
}

// walker lists trees on several goroutines.
type walker struct {
	scanner *Scanner
	rules   *scope.Scope
	avoid   []string // trees that are left alone

	slots   chan struct{}
	running parallel.Group
	count   atomic.Int64

	mu       sync.Mutex
	found    [][]sighting
	mounts   []string
	troubles []Trouble
}

func (s *Scanner) walker(rules *scope.Scope, avoid []string) *walker {
	// Most directories are small, so a few more than there are cores are kept ready, and a core that ends one
	// need not sleep. Each holds a descriptor, and Linux stalls a threaded process for milliseconds as it
	// passes 64 descriptors, so there are only a few.
	const waiting = 6
	return &walker{scanner: s, rules: rules, avoid: avoid, slots: make(chan struct{}, parallel.Workers()+waiting)}
}

// List returns the paths in scope at and below dirs, entering each directory as
// a survey would. It needs no store.
func (s *Scanner) List(rules *scope.Scope, dirs ...string) []string {
	var paths []string
	for _, found := range s.listTrees(rules, dirs...) {
		paths = append(paths, found.path)
	}
	return paths
}

func (s *Scanner) listTrees(rules *scope.Scope, dirs ...string) []sighting {
	targets := make([]Target, len(dirs))
	for i, dir := range dirs {
		targets[i] = Target{Path: dir, Tree: true}
	}
	w := s.walker(rules, nil)
	cursor := Cursor(s.Machine.Root, rules)
	defer cursor.Close()
	for _, target := range withRootsBelow(rules, targets) {
		w.visit(cursor, target, entry.Absent)
	}
	w.running.Wait()
	return slices.Concat(w.found...)
}

// withRootsBelow adds each root that lies in one of the trees, and sorts the targets.
func withRootsBelow(rules *scope.Scope, targets []Target) []Target {
	all := slices.Clone(targets)
	for _, root := range rules.Roots() {
		if slices.ContainsFunc(targets, func(t Target) bool { return t.Tree && t.Path != root.Path && entry.Within(root.Path, t.Path) }) {
			all = append(all, Target{Path: root.Path, Tree: true})
		}
	}
	slices.SortStableFunc(all, func(a, b Target) int { return strings.Compare(a.Path, b.Path) })
	return all
}

// visit looks at a target, of which history last saw the given kind, and starts
// on its tree if that is called for. It reports whether it was.
func (w *walker) visit(cursor *sysroot.Cursor, target Target, recorded entry.Kind) (tree bool) {
	if target.Path == "/" || entry.WithinAny(target.Path, w.avoid) {
		return target.Tree
	}
	dir, info, err := cursor.Stat(target.Path)
	if err != nil {
		w.trouble(target.Path, err)
		return target.Tree
	}
	isDir := info.Kind == entry.Dir
	covered := w.rules.Covers(target.Path, isDir)
	if covered {
		w.noteMounts(cursor.MountPoints()...)
	}
	tree = target.Tree || isDir != (recorded == entry.Dir)
	mustEnter := tree || info.MountPoint
	if covered && isDir && mustEnter {
		w.visitDir(dir, target.Path, info, tree)
		return tree
	}
	namedFile := target.Named && !isDir
	wanted := covered || namedFile
	if wanted && info.Kind != entry.Absent {
		w.add(sight(target.Path, info))
	}
	return tree
}

// visitDir notes a directory if it can be entered, and with tree set starts to list it.
func (w *walker) visitDir(parent *sysroot.Dir, path string, info sysroot.Info, tree bool) {
	dir := w.enter(parent, path, info)
	if dir == nil {
		return
	}
	w.add(sight(path, info))
	if tree {
		w.spawn(dir, true)
	} else {
		dir.Close()
	}
}

// enter returns nil for a directory that is not to be listed.
func (w *walker) enter(parent *sysroot.Dir, path string, info sysroot.Info) *sysroot.Dir {
	if limit := w.scanner.Limits.Depth; strings.Count(path, "/") > limit {
		w.trouble(path, &fs.PathError{Op: "enter", Path: path, Err: fmt.Errorf("deeper than the limit of %d directories", limit)})
		return nil
	}
	_, name := entry.Split(path)
	child, err := parent.Enter(name)
	if err != nil {
		w.trouble(path, err)
		return nil
	}
	if info.MountPoint {
		w.noteMounts(path)
	}
	return child
}

// spawn lists dir on a goroutine of its own if one is free, or if told to wait for one.
func (w *walker) spawn(dir *sysroot.Dir, wait bool) {
	if wait {
		w.slots <- struct{}{}
	} else {
		select {
		case w.slots <- struct{}{}:
		default:
			w.list(dir)
			return
		}
	}
	w.running.Go(func() {
		defer func() { <-w.slots }()
		w.list(dir)
	})
}

// list records the tree below dir, and closes dir.
func (w *walker) list(dir *sysroot.Dir) {
	defer dir.Close()
	if w.scanner.Enter != nil {
		w.scanner.Enter(dir)
	}
	names, err := w.scanner.names(w.rules, dir)
	if err != nil {
		w.trouble(dir.Path(), err)
		return
	}
	w.count.Add(int64(len(names)))
	if w.overflowed() {
		return
	}
	found := make([]sighting, 0, len(names))
	for _, name := range names {
		path := entry.Join(dir.Path(), name)
		info, err := dir.Stat(name)
		isDir := info.Kind == entry.Dir
		switch {
		case !w.rules.Admits(path, isDir) || info.Special:
		case err != nil:
			w.trouble(path, err)
		case info.Kind == entry.Absent:
			w.trouble(path, errVanished)
		case !isDir:
			found = append(found, sight(path, info))
		case !isRoot(w.rules, path) && !entry.WithinAny(path, w.avoid):
			if child := w.enter(dir, path, info); child != nil {
				found = append(found, sight(path, info))
				w.spawn(child, false)
			}
		}
	}
	w.add(found...)
}

// names lists a directory. In a user's, which may be full of anything, only the
// names that could be recorded count toward the scan's limit.
func (s *Scanner) names(rules *scope.Scope, dir *sysroot.Dir) ([]string, error) {
	// No user can add more than one name to the spool.
	if root, _ := rules.RootOf(dir.Path()); !root.User || scope.InCronSpool(root.Path) {
		return dir.List()
	}
	names, err := dir.ListAtMost(s.Limits.UserNames)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		path := entry.Join(dir.Path(), name)
		return !rules.Admits(path, false) && !rules.Admits(path, true)
	})
	if limit := s.Limits.UserPaths; len(names) > limit {
		return nil, &fs.PathError{Op: "list", Path: dir.Path(), Err: fmt.Errorf("over the limit of %d files to record", limit)}
	}
	return names, nil
}

func isRoot(rules *scope.Scope, path string) bool {
	root, _ := rules.RootOf(path)
	return root.Path == path
}

func (w *walker) overflowed() bool { return w.count.Load() > int64(w.scanner.Limits.Paths) }

func (w *walker) add(found ...sighting) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.found = append(w.found, found)
}

func (w *walker) noteMounts(points ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mounts = append(w.mounts, points...)
}

// errVanished marks a path that went while it was being listed. That is nothing
// to report, but the listing does not prove that the path never existed.
var errVanished = errors.New("vanished")

func (w *walker) trouble(path string, err error) {
	if sysroot.Missing(err) {
		err = errVanished
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.troubles = append(w.troubles, Trouble{Path: path, Err: err})
}
