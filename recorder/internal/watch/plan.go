package watch

import (
	"maps"
	"slices"
	"time"

	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
)

// plan is what one set of rules asks to have watched. It is immutable.
type plan struct {
	rules *scope.Scope
	roots []plannedRoot
	// ways has the directories that lead to a root or to a file that shapes the
	// scope. They are watched even if they are not recorded, to see those come and go.
	ways map[way]bool
}

type plannedRoot struct {
	scope.Root
	host string // where the mount table would have it
}

type way struct {
	path string
	user bool
}

func (w *Watcher) newPlan(rules *scope.Scope) *plan {
	p := &plan{rules: rules, ways: map[way]bool{}}
	files := w.scanner.Machine.Root
	for _, root := range rules.Roots() {
		parent, name := entry.Split(root.Path)
		if resolved, err := files.Resolve(parent); err == nil {
			parent = resolved
		}
		p.roots = append(p.roots, plannedRoot{root, files.HostPath(entry.Join(parent, name))})
		for dir := range entry.Above(root.Path) {
			p.ways[way{dir, root.User}] = true
		}
	}
	for _, path := range machine.ScopeFiles() {
		for dir := range entry.Above(path) {
			p.ways[way{path: dir}] = true
		}
	}
	return p
}

// SetRules puts rules in force. If they replace others, it watches what they
// add and queues it, and stops watching what they leave out.
func (w *Watcher) SetRules(rules *scope.Scope) {
	old := w.plan.Swap(w.newPlan(rules))
	if old == nil {
		return
	}
	for _, path := range w.rewatch([]string{"/"}) {
		if !old.rules.Covers(path, false) || !old.rules.Covers(path, true) {
			// A full queue leaves the rest to the rescan that new rules call for anyway.
			w.queue.Touch(w.Subject(path), settle.Found, time.Now())
		}
	}
}

// Subject says how the rules in force treat a path.
func (w *Watcher) Subject(path string) settle.Subject {
	root, _ := w.plan.Load().rules.RootOf(path)
	return settle.Subject{Path: path, User: root.User, Gate: machine.ShapesScope(path)}
}

// Renew brings the watches in some trees up to date. walk must scan those trees;
// if it succeeds, the directories that neither it nor an event entered are forgotten.
func (w *Watcher) Renew(tops []string, walk func() error) error {
	generation := w.generation.Add(1)
	within := newTrees(tops)
	w.watchWays(within)
	if err := walk(); err != nil {
		return err
	}
	for _, l := range w.lanes() {
		l.sweep(within, generation)
	}
	return nil
}

// rewatch is Renew with a walk that only lists. It returns the paths in scope.
func (w *Watcher) rewatch(tops []string) (found []string) {
	_ = w.Renew(tops, func() error {
		found = w.scanner.List(w.plan.Load().rules, tops...)
		return nil
	})
	return found
}

// watchWays watches the ways in and above some trees. It goes from the top down,
// so that a directory made meanwhile is either found or announced.
func (w *Watcher) watchWays(within trees) {
	p := w.plan.Load()
	above := map[string]bool{}
	for top := range within {
		for dir := range entry.Above(top) {
			above[dir] = true
		}
	}
	var ways []way
	for way := range maps.Keys(p.ways) {
		if above[way.path] || within.holds(way.path) {
			ways = append(ways, way)
		}
	}
	slices.SortFunc(ways, func(a, b way) int { return len(a.path) - len(b.path) })
	cursor := scan.Cursor(w.scanner.Machine.Root, p.rules)
	defer cursor.Close()
	for _, way := range ways {
		events := nameEvents
		if !way.user && holdsScopeFile(way.path) {
			events = contentEvents
		}
		l := w.laneOf(way.user)
		dir, err := cursor.Dir(way.path)
		if err != nil {
			l.forget(way.path)
			continue
		}
		w.watch(l, dir, "", events)
	}
}

func holdsScopeFile(dir string) bool {
	return slices.ContainsFunc(machine.ScopeFiles(), func(path string) bool {
		parent, _ := entry.Split(path)
		return parent == dir
	})
}

// trees is a set of directories, each with everything below it.
type trees map[string]bool

func newTrees(tops []string) trees {
	set := make(trees, len(tops))
	for _, top := range tops {
		set[top] = true
	}
	return set
}

func (t trees) holds(path string) bool {
	for !t[path] && path != "/" {
		path, _ = entry.Split(path)
	}
	return t[path]
}
