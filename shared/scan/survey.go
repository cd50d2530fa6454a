package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// Survey is the list of paths that a scan has to read.
type Survey struct {
	// Files, Links and Dirs count what the walk met on the disk, read or not.
	Files, Links, Dirs int
	// Troubles grows as the paths are read.
	Troubles []Trouble
	// SkippedRoots are the roots that are missing or are not directories.
	SkippedRoots []Trouble
	// Away are the mount points whose filesystem is not mounted.
	Away []string
	// Failed are the mount points that give I/O errors. Each is among the Troubles.
	Failed []string
	// Expect, if set, is shown each batch before Each hands it over.
	Expect func([]store.Delta) error

	scanner    *Scanner
	rules      *scope.Scope
	namedAreas map[string]bool // the users' areas in which the request names a path
	whole      bool
	items      []item
	mounts     mountState
	unseen     []string // trees in which a path may exist that has no entry

	began      time.Time
	stamper    stamper
	listed     []sighting // the directories of a whole survey
	turnedAway []string   // paths that history accounts for, but whose change was not recorded
}

// item is a path to read.
type item struct {
	sighting
	named bool
}

// Len returns the number of paths that are still to be read.
func (s *Survey) Len() int { return len(s.items) }

// Survey lists what a request covers, under the view's rules.
func (s *Scanner) Survey(v *store.View, request Request) (*Survey, error) {
	asked, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	survey := &Survey{scanner: s, began: time.Now(), stamper: newStamper(asked), rules: rules, namedAreas: map[string]bool{}}
	for _, target := range request.Targets {
		if target.Named {
			survey.namedAreas[rules.UserArea(target.Path)] = true
		}
	}
	switch {
	case request.TrustStamps:
		request.Targets, err = survey.narrow(v, rules, request)
		if err != nil {
			return nil, err
		}
	case len(request.Targets) == 0:
		survey.whole = true
		request.Targets = []Target{{Path: "/", Tree: true}}
	}
	survey.mounts, err = s.knownMounts(v, rules, request.Targets)
	if err != nil {
		return nil, err
	}
	survey.checkMounts(rules, survey.mounts.relevant)

	walk := s.walker(rules, slices.Concat(survey.Away, survey.Failed))
	heads, err := walk.start(v, withRootsBelow(rules, request.Targets))
	walk.running.Wait()
	if err != nil {
		return nil, err
	}
	if walk.overflowed() {
		return nil, fmt.Errorf("the scope holds more than the limit of %d paths", s.Limits.Paths)
	}
	survey.mounts.seen = walk.mounts
	slices.SortFunc(walk.troubles, func(a, b Trouble) int { return strings.Compare(a.Path, b.Path) })
	for _, trouble := range walk.troubles {
		survey.leaveOut(trouble)
	}
	survey.merge(rules, request, walk, heads)
	return survey, nil
}

func (s *Survey) leaveOut(trouble Trouble) {
	s.unseen = append(s.unseen, trouble.Path)
	if !errors.Is(trouble.Err, errVanished) {
		area := s.rules.UserArea(trouble.Path)
		trouble.UsersOwn = area != "" && !s.namedAreas[area]
		s.Troubles = append(s.Troubles, trouble)
	}
}

// start sets the walk going on sorted targets and, while it runs, loads their heads.
func (w *walker) start(v *store.View, targets []Target) (map[string]store.Head, error) {
	paths := make([]string, len(targets))
	for i, target := range targets {
		paths[i] = target.Path
	}
	own, err := v.HeadsOf(paths)
	if err != nil {
		return nil, err
	}
	cursor := Cursor(w.scanner.Machine.Root, w.rules)
	defer cursor.Close()
	heads := map[string]store.Head{}
	trees := pathSet{}
	var outermost []string
	for i, target := range targets {
		if own[i].ID != 0 {
			heads[target.Path] = own[i]
		}
		inTree := trees.holds(target.Path)
		if inTree && w.findsFromAbove(target) {
			continue
		}
		isTree := w.visit(cursor, target, own[i].Kind)
		if isTree && !inTree {
			trees[target.Path] = true
			outermost = append(outermost, target.Path)
		}
	}
	for _, tree := range outermost {
		for head, err := range v.Heads(tree) {
			if err != nil {
				return nil, err
			}
			heads[head.Path] = head
		}
	}
	return heads, nil
}

// findsFromAbove reports whether the walk of a tree that holds a target makes a visit to it
// needless. A walk passes over other roots, and over a named path that the scope leaves out.
func (w *walker) findsFromAbove(target Target) bool {
	if isRoot(w.rules, target.Path) {
		return false
	}
	return !target.Named || w.rules.Covers(target.Path, false)
}

// merge makes the items: what the walk found, then what only history has.
func (s *Survey) merge(rules *scope.Scope, request Request, walk *walker, heads map[string]store.Head) {
	named := namedBy(rules, request.Targets)
	roots := map[string]entry.Kind{}
	for _, root := range rules.Roots() {
		roots[root.Path] = entry.Absent
	}
	if !request.TrustStamps {
		s.items = make([]item, 0, max(int(walk.count.Load()), len(heads))+len(request.Targets))
	}
	for _, run := range walk.found {
		for _, found := range run {
			head := heads[found.path]
			delete(heads, found.path)
			if _, isRoot := roots[found.path]; isRoot {
				roots[found.path] = found.kind
				if found.kind != entry.Dir && head.ID == 0 {
					s.unseen = append(s.unseen, found.path)
					continue
				}
			}
			s.tally(found)
			unchanged := request.TrustStamps && head.Stamp == s.stamper.cached(found.kind, found.stamp)
			if !unchanged || newerThan(head, request.ChangedAfter) {
				s.items = append(s.items, item{found, named(found.path)})
			}
		}
	}
	blind := newPathSet(s.unseen)
	for path, head := range heads {
		knownDeleted := head.Kind == entry.Absent && !newerThan(head, request.ChangedAfter)
		if knownDeleted || blind.holds(path) {
			continue
		}
		if named(path) || covers(rules, head) {
			s.items = append(s.items, item{sighting{path: path}, named(path)})
		}
	}
	slices.SortFunc(s.items, func(a, b item) int { return strings.Compare(a.path, b.path) })
	s.items = slices.CompactFunc(s.items, func(a, b item) bool { return a.path == b.path })
	if s.whole {
		s.noteSkippedRoots(rules, roots)
	}
}

// namedBy returns the test for paths that count although the scope leaves them
// out. Naming a directory in scope does not name what is excluded from it.
func namedBy(rules *scope.Scope, targets []Target) func(path string) bool {
	exact, trees := pathSet{}, pathSet{}
	roots := rules.Roots()
	for _, target := range targets {
		if !target.Named {
			continue
		}
		exact[target.Path] = true
		holdsRoot := func(root scope.Root) bool { return entry.Within(root.Path, target.Path) }
		if target.Tree && !rules.Covers(target.Path, true) && !slices.ContainsFunc(roots, holdsRoot) {
			trees[target.Path] = true
		}
	}
	return func(path string) bool { return exact[path] || trees.holds(path) }
}

// covers reports whether a head's path is in scope. A deleted path may have been a file or
// a directory, so it counts if either would.
func covers(rules *scope.Scope, head store.Head) bool {
	if head.Kind == entry.Absent {
		return rules.Covers(head.Path, false) || rules.Covers(head.Path, true)
	}
	return rules.Covers(head.Path, head.Kind == entry.Dir)
}

func (s *Survey) tally(found sighting) {
	switch found.kind {
	case entry.Link:
		s.Links++
	case entry.Dir:
		s.Dirs++
		if s.whole {
			s.listed = append(s.listed, found)
		}
	default:
		s.Files++
	}
}

func (s *Survey) noteSkippedRoots(rules *scope.Scope, kinds map[string]entry.Kind) {
	troubled := func(path string) bool {
		return s.outOfReach(path) || slices.ContainsFunc(s.Troubles, func(t Trouble) bool { return t.Path == path })
	}
	for _, root := range rules.Roots() {
		cause := errors.New("is not a directory")
		switch kind := kinds[root.Path]; {
		case kind == entry.Dir || troubled(root.Path):
			continue
		case kind == entry.Absent:
			cause = fs.ErrNotExist
		case kind == entry.Link:
			cause = sysroot.ErrLink
		}
		s.SkippedRoots = append(s.SkippedRoots, Trouble{Path: root.Path, Err: &fs.PathError{Op: "skip root", Path: root.Path, Err: cause}})
	}
}

// pathSet is a set of trees.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// holds reports whether path is in one of the trees.
func (s pathSet) holds(path string) bool {
	for len(s) > 0 && !s[path] && path != "/" {
		path, _ = entry.Split(path)
	}
	return s[path]
}
