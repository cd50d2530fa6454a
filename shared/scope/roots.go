package scope

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// loginSuffix turns a login home into its root.
const loginSuffix = "/.ssh"

// A Root is a directory whose tree is recorded.
type Root struct {
	Path string
	User bool // a login ~/.ssh, whose content its owner controls
}

// Roots returns the roots, sorted by path and without duplicates.
//
// One root may lie inside another, even below an excluded directory. A path belongs to the
// innermost, so a walk takes each root in turn and skips a child directory that is itself a root.
func (s *Scope) Roots() []Root {
	return slices.Clone(s.roots)
}

// RootOf returns the innermost root at or above path.
func (s *Scope) RootOf(path string) (Root, bool) {
	for dir := range upwards(path) {
		if root, ok := s.rootAt(dir); ok {
			return root, true
		}
	}
	return Root{}, false
}

func (s *Scope) rootAt(path string) (Root, bool) {
	i, found := slices.BinarySearchFunc(s.roots, path, func(r Root, path string) int {
		return strings.Compare(r.Path, path)
	})
	if !found {
		return Root{}, false
	}
	return s.roots[i], true
}

// belowHome returns the part of path from its innermost login /.ssh on, or "" if it is in none.
func (s *Scope) belowHome(path string) string {
	if !strings.Contains(path, loginSuffix) {
		return ""
	}
	for dir := range upwards(path) {
		if root, _ := s.rootAt(dir); root.User {
			return path[len(dir)-len(loginSuffix):]
		}
	}
	return ""
}

func mergeRoots(homes, dirs []string) []Root {
	roots := make([]Root, 0, len(homes)+len(dirs))
	for _, home := range homes {
		if path.IsAbs(home) {
			roots = append(roots, Root{Path: path.Join(home, loginSuffix), User: true})
		}
	}
	for _, dir := range dirs {
		roots = append(roots, Root{Path: dir})
	}
	// Stable, so that a ~/.ssh that a rule also names stays a user's root, with a user's limits.
	slices.SortStableFunc(roots, func(a, b Root) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(roots, func(a, b Root) bool { return a.Path == b.Path })
}

// upwards yields path and then each of its ancestors but "/".
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(path); end > 0 && yield(path[:end]); {
			end = strings.LastIndexByte(path[:end], '/')
		}
	}
}
