package trial

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// cover says which paths a trial answers for. A covered path that is not in the
// copy did not exist. It is fixed at arming, since the trial may change the scope.
type cover struct {
	// Paths is empty for the whole scope.
	Paths store.Paths `json:"paths,omitempty"`
	Exact bool        `json:"exact,omitempty"`
	Rules store.Rules `json:"rules"`
	// Default is the id of the default scope at arming, which an upgrade may widen.
	Default string `json:"default,omitempty"`
	// Mounts are the mount points on the way to the covered paths.
	Mounts store.Paths `json:"mounts,omitempty"`
	// Unseen are the trees of which the former state is not known.
	Unseen store.Paths `json:"unseen,omitempty"`

	scope         *scope.Scope
	named, unseen map[string]bool
}

func (c *cover) compile() (err error) {
	c.named = setOf(c.Paths)
	c.unseen = setOf(c.Unseen)
	c.scope, err = c.Rules.CompileUnder(cmp.Or(c.Default, scope.FirstDefaultID))
	return err
}

// followLinks adds what the named links lead to, since that is where an edit lands.
func (c *cover) followLinks(root *sysroot.Root) {
	for _, path := range c.Paths {
		target, err := root.Resolve(path)
		if err != nil || c.named[target] {
			continue
		}
		info, _ := root.Stat(target) // what cannot be read is not followed
		inScope := info.Kind == entry.Dir && c.scope.Covers(target, true)
		if inScope || info.Kind.Regular() {
			c.Paths = append(c.Paths, target)
			c.named[target] = true
		}
	}
	slices.Sort(c.Paths)
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// innermost returns the nearest of some trees that holds path, or "".
func innermost(trees map[string]bool, path string) string {
	if trees[path] {
		return path
	}
	for dir := range entry.Above(path) {
		if trees[dir] {
			return dir
		}
	}
	return ""
}

func (c *cover) whole() bool { return len(c.Paths) == 0 }

func (c *cover) holds(path string, kind entry.Kind) bool {
	root, _ := c.scope.RootOf(path)
	switch {
	case innermost(c.unseen, path) != "":
		return false
	case c.named[path]:
		return true
	case c.Exact, c.whole() && root.User, !c.whole() && innermost(c.named, path) == "":
		return false
	}
	return c.scope.Covers(path, kind == entry.Dir)
}

// holdsHead tries a deleted path as a directory too, since its head does not say what it was.
func (c *cover) holdsHead(head store.Head) bool {
	if c.holds(head.Path, head.Kind) {
		return true
	}
	return head.Kind == entry.Absent && c.holds(head.Path, entry.Dir)
}

// trees returns the outermost places to look in.
func (c *cover) trees() []string {
	if !c.whole() {
		return c.Paths
	}
	var trees []string
	for _, root := range c.scope.Roots() {
		if !root.User {
			trees = append(trees, root.Path)
		}
	}
	return trees
}

func (c *cover) touches(tree string) bool {
	return slices.ContainsFunc(c.trees(), func(own string) bool { return entry.Within(own, tree) || entry.Within(tree, own) })
}

func (c *cover) targets() []scan.Target {
	targets := scan.Named(c.trees())
	for i := range targets {
		targets[i].Tree = !c.Exact
	}
	return targets
}

// runLength is how many paths are looked up together.
const runLength = 512

// heads hands over, in runs, the head of every covered path that has history.
func (c *cover) heads(v *store.View, each func(run []store.Head) error) error {
	var run []store.Head
	seen := map[string]bool{}
	for head, err := range c.candidates(v) {
		if err != nil {
			return err
		}
		if !seen[head.Path] && c.holdsHead(head) {
			seen[head.Path] = true
			run = append(run, head)
		}
		if len(run) == runLength {
			if err := each(run); err != nil {
				return err
			}
			run = run[:0]
		}
	}
	return each(run)
}

// candidates yields the heads in its trees, or of its exact paths, of which a seed has thousands.
func (c *cover) candidates(v *store.View) iter.Seq2[store.Head, error] {
	return func(yield func(store.Head, error) bool) {
		if !c.Exact {
			for _, tree := range c.trees() {
				for head, err := range v.Heads(tree) {
					if !yield(head, err) {
						return
					}
				}
			}
			return
		}
		for paths := range slices.Chunk(c.Paths, runLength) {
			heads, err := v.HeadsOf(paths)
			if err != nil {
				yield(store.Head{}, err)
				return
			}
			for _, head := range heads {
				if head.ID != 0 && !yield(head, nil) {
					return
				}
			}
		}
	}
}

// at returns the entries of the covered paths that existed at a point, and the
// paths of which history cannot tell.
func (c *cover) at(v *store.View, point entry.ID) (existed []entry.Entry, unknown []Omission, err error) {
	past := history.PastAt(v, point)
	err = c.heads(v, func(run []store.Head) error {
		paths := make([]string, len(run))
		for i, head := range run {
			paths[i] = head.Path
		}
		if err := past.ExpectPaths(paths); err != nil {
			return err
		}
		for _, head := range run {
			then, err := past.Path(head.Path)
			switch {
			case errors.Is(err, store.ErrNotKept):
				unknown = append(unknown, Omission{Path: store.Text(head.Path), Reason: restore.NotKept})
			case err != nil:
				return err
			case !then.Known && head.Kind != entry.Absent:
				unknown = append(unknown, Omission{Path: store.Text(head.Path), Reason: restore.Unproven})
			case then.Kind != entry.Absent:
				existed = append(existed, then.Entry)
			}
		}
		return nil
	})
	return existed, unknown, err
}

func (c *cover) leaveOut(omissions []Omission) {
	for _, omission := range omissions {
		c.Unseen = append(c.Unseen, string(omission.Path))
		c.unseen[string(omission.Path)] = true
	}
}

// mountsTo returns the mount points on the way to a path, outermost first.
func mountsTo(cursor *sysroot.Cursor, path string) []string {
	_, _ = cursor.Dir(path) // it gets as far as there are directories
	return cursor.MountPoints()
}

func (c *cover) noteMounts(root *sysroot.Root, existed []entry.Entry) {
	cursor := scan.Cursor(root, c.scope)
	defer cursor.Close()
	for _, tree := range c.trees() {
		c.Mounts = append(c.Mounts, mountsTo(cursor, tree)...)
	}
	for i := range existed {
		if existed[i].Kind == entry.Dir {
			c.Mounts = append(c.Mounts, mountsTo(cursor, existed[i].Path)...)
		}
	}
	slices.Sort(c.Mounts)
	c.Mounts = slices.Compact(c.Mounts)
}
