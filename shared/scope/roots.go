package scope

import (
	"iter"
	"path"
	"slices"
	"strings"

	"smartconfig/shared/entry"
)

// loginSuffix turns a login home into its root.
const loginSuffix = "/.ssh"

// CronSpool is the root that holds the users' crontabs, one file for each user.
const CronSpool = "/var/spool/cron"

// InCronSpool reports whether path is the CronSpool or lies below it.
func InCronSpool(path string) bool { return entry.Within(path, CronSpool) }

// A Root is a directory whose tree is recorded.
type Root struct {
	Path string
	User bool // a login ~/.ssh or the CronSpool, whose content users control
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

// UserArea returns the area that path is in, if a user without privileges controls it: a ~/.ssh,
// or one crontab. For any other path it returns "". What happens in an area must affect the
// history of no path outside it.
func (s *Scope) UserArea(path string) string {
	root, inRoot := s.RootOf(path)
	switch {
	case InCronSpool(path):
		return path
	case root.User:
		return root.Path
	case inRoot:
		return ""
	}
	// History outlives an account, and with it the account's root.
	if end := strings.Index(path+"/", loginSuffix+"/"); end >= 0 {
		return path[:end+len(loginSuffix)]
	}
	return ""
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
		if root, _ := s.rootAt(dir); root.User && !InCronSpool(dir) {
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
		roots = append(roots, Root{Path: dir, User: InCronSpool(dir)})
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
