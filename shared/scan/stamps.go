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
		incomplete[path], incomplete[dir] = true, true
	}
	var (
		paths  []string
		stamps []entry.Stamp
	)
	for _, dir := range s.listed {
		// Filesystems with coarse times, such as FAT, do not keep them for every directory.
		fine := dir.stamp.Changed%int64(10*time.Millisecond) != 0
		if fine && sysroot.Settled(dir.stamp, s.began) && !incomplete[dir.path] {
			paths, stamps = append(paths, dir.path), append(stamps, s.stamper.cached(entry.Dir, dir.stamp))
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
		if target.Tree && (target.Path == "/" && !target.Named || rules.Covers(target.Path, true)) {
			if target.Tree = false; !entry.WithinAny(target.Path, trees) {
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

// suspects costs one stat a path.
func (s *Survey) suspects(v *store.View, rules *scope.Scope, tree string, changedAfter entry.ID) ([]Target, error) {
	const runLength = 512
	runs, spent := make(chan []store.Head, 8), make(chan []store.Head, 16)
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
	var (
		run     []store.Head
		failure error
	)
	for head, err := range v.Heads(tree) {
		if failure = err; err != nil {
			break
		}
		if run = append(run, head); len(run) == runLength {
			runs <- run
			select {
			case run = <-spent:
			default:
				run = make([]store.Head, 0, runLength)
			}
		}
	}
	runs <- run
	close(runs)
	workers.Wait()
	return slices.Concat(found...), failure
}

func (s *Survey) appendSuspects(targets []Target, cursor *sysroot.Cursor, rules *scope.Scope, head store.Head, changedAfter entry.ID) []Target {
	info, err := statAhead(cursor, head)
	holds := err == nil && s.stamper.cached(info.Kind, info.Stamp) == head.Stamp && (info.Kind == entry.Absent) == (head.Kind == entry.Absent)
	if holds && (changedAfter == 0 || head.ID <= changedAfter) {
		return targets
	}
	targets = append(targets, Target{Path: head.Path})
	if holds || info.Kind != entry.Dir || !rules.Covers(head.Path, true) {
		return targets
	}
	var names []string
	dir, err := cursor.Dir(head.Path)
	if err == nil {
		names, err = s.scanner.names(rules, dir)
	}
	targets[len(targets)-1].Tree = err != nil // the walk will say what is wrong
	for _, name := range names {
		targets = append(targets, Target{Path: entry.Join(head.Path, name)})
	}
	return targets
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
