package scan

import (
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// A file's cached stamp vouches for its state. A directory's vouches for more:
// that every name in it which the rules admit has a head. So it is cached only
// at the end of a whole recording, with the rules mixed in, and while it holds
// the directory need not be listed.

// stamper turns a stamp from the disk into the one that a head would have.
type stamper struct{ rulesMark int64 }

func newStamper(rules store.Rules) stamper {
	mark := fnv.New32a()
	fmt.Fprintf(mark, "%s %q", scope.DefaultID, rules)
	return stamper{int64(mark.Sum32())}
}

func (s stamper) cached(kind entry.Kind, stamp entry.Stamp) entry.Stamp {
	if kind == entry.Dir {
		stamp.Size = s.rulesMark // a directory's size says nothing that its times do not
	}
	return stamp
}

// stampDirectories ends a recording of the whole scope.
func (s *Survey) stampDirectories(w *store.Writer) error {
	incomplete := pathSet{}
	for _, path := range slices.Concat(s.unseen, s.turnedAway) {
		dir, _ := entry.Split(path)
		incomplete[path] = true
		incomplete[dir] = true
	}
	var (
		paths  []string
		stamps []entry.Stamp
	)
	for _, dir := range s.listed {
		// Filesystems with coarse times, such as FAT, do not keep them for every directory.
		fine := dir.stamp.Changed%int64(10*time.Millisecond) != 0
		if fine && sysroot.StampReliable(dir.stamp, s.began) && !incomplete[dir.path] {
			paths = append(paths, dir.path)
			stamps = append(stamps, s.stamper.cached(entry.Dir, dir.stamp))
		}
	}
	return w.Restamp(paths, stamps)
}

// narrow replaces each tree of the scope that a request has with its top, its
// roots and the paths in it whose stamps do not hold.
func (s *Survey) narrow(v *store.View, rules *scope.Scope, request Request) (targets []Target, err error) {
	if len(request.Targets) == 0 {
		request.Targets = []Target{{Path: "/", Tree: true}}
	}
	var trees []string
	for _, target := range withRootsBelow(rules, request.Targets) {
		if isScopeTree(rules, target) {
			target.Tree = false
			if !entry.WithinAny(target.Path, trees) {
				trees = append(trees, target.Path)
			}
		}
		if target.Path != "/" || target.Tree {
			targets = append(targets, target)
		}
	}
	for _, tree := range trees {
		suspects, err := s.suspects(v, rules, tree, request.ChangedAfter)
		if err != nil {
			return nil, err
		}
		targets = append(targets, suspects...)
	}
	return targets, nil
}

// isScopeTree reports whether a target is the whole scope, or a tree that the scope covers.
func isScopeTree(rules *scope.Scope, target Target) bool {
	if !target.Tree {
		return false
	}
	wholeScope := target.Path == "/" && !target.Named
	return wholeScope || rules.Covers(target.Path, true)
}

// suspects returns the paths in a tree that may differ from their heads, at the cost of one stat a path.
func (s *Survey) suspects(v *store.View, rules *scope.Scope, tree string, changedAfter entry.ID) ([]Target, error) {
	runs := make(chan []store.Head, 8)
	spent := make(chan []store.Head, 16) // emptied runs, to be used again
	found := make([][]Target, parallel.Workers())
	var workers parallel.Group
	for i := range found {
		workers.GoThen(func() {
			cursor := Cursor(s.scanner.Machine.Root, rules)
			defer cursor.Close()
			for run := range runs {
				for _, head := range run {
					found[i] = s.appendSuspects(found[i], cursor, rules, head, changedAfter)
				}
				select {
				case spent <- run[:0]:
				default:
				}
			}
		}, func() {
			for range runs { // after a panic, let the sender finish
			}
		})
	}
	err := sendHeads(v, tree, runs, spent)
	close(runs)
	workers.Wait()
	return slices.Concat(found...), err
}

// sendHeads sends the heads of a tree in runs, for which it reuses spent slices if there are any.
func sendHeads(v *store.View, tree string, runs chan<- []store.Head, spent <-chan []store.Head) error {
	const runLength = 512
	var run []store.Head
	for head, err := range v.Heads(tree) {
		if err != nil {
			return err
		}
		run = append(run, head)
		if len(run) < runLength {
			continue
		}
		runs <- run
		select {
		case run = <-spent:
		default:
			run = make([]store.Head, 0, runLength)
		}
	}
	runs <- run
	return nil
}

// appendSuspects appends a head's path if it may have changed, and for such a directory its names too.
func (s *Survey) appendSuspects(targets []Target, cursor *sysroot.Cursor, rules *scope.Scope, head store.Head, changedAfter entry.ID) []Target {
	self := Target{Path: head.Path}
	info, err := statAhead(cursor, head)
	if err != nil {
		return append(targets, self)
	}
	samePresence := (info.Kind == entry.Absent) == (head.Kind == entry.Absent)
	if samePresence && s.stamper.cached(info.Kind, info.Stamp) == head.Stamp {
		if newerThan(head, changedAfter) {
			return append(targets, self)
		}
		return targets
	}
	if info.Kind != entry.Dir || !rules.Covers(head.Path, true) {
		return append(targets, self)
	}
	names, err := s.namesAt(cursor, rules, head.Path)
	self.Tree = err != nil // the walk will meet the error too, and report it
	targets = append(targets, self)
	for _, name := range names {
		targets = append(targets, Target{Path: entry.Join(head.Path, name)})
	}
	return targets
}

func (s *Survey) namesAt(cursor *sysroot.Cursor, rules *scope.Scope, path string) ([]string, error) {
	dir, err := cursor.Dir(path)
	if err != nil {
		return nil, err
	}
	return s.scanner.names(rules, dir)
}

// newerThan reports whether a Request's ChangedAfter asks for a head.
func newerThan(head store.Head, changedAfter entry.ID) bool {
	return changedAfter != 0 && head.ID > changedAfter
}

// statAhead describes a directory by entering it, which its children need anyway.
func statAhead(cursor *sysroot.Cursor, head store.Head) (sysroot.Info, error) {
	if head.Kind == entry.Dir {
		if dir, err := cursor.Dir(head.Path); err == nil {
			return dir.Info(), nil
		}
	}
	_, info, err := cursor.Stat(head.Path)
	return info, err
}
