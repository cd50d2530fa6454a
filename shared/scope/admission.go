package scope

import (
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope/rules"
)

// Admits reports whether path is recorded, given that its parent is. It is what a walk asks.
func (s *Scope) Admits(path string, isDir bool) bool {
	return !s.admission(path, isDir).excludes()
}

// Covers reports whether path is recorded: it is under a root, and it and each of its ancestors
// below that root are admitted.
func (s *Scope) Covers(path string, isDir bool) bool {
	root, ok := s.RootOf(path)
	return ok && s.outermostExcluded(root, path, isDir) == ""
}

// outermostExcluded returns where a walk from root to path would stop, or "" if it would arrive.
func (s *Scope) outermostExcluded(root Root, path string, isDir bool) string {
	excluded := ""
	for step := range upwards(path) {
		if !s.Admits(step, isDir || len(step) < len(path)) {
			excluded = step
		}
		if len(step) == len(root.Path) {
			break
		}
	}
	return excluded
}

func (s *Scope) admission(path string, isDir bool) match {
	if s.storeDir != "" && entry.Within(path, s.storeDir) {
		return match{&storeRule, BuiltIn}
	}
	if isRestoreTemporary(path) {
		return match{&temporaryRule, BuiltIn}
	}
	m := s.firstWith(s.coverage, &s.override.Admission, &s.coverage.Admission, path, isDir)
	if m.excludes() {
		if _, isRoot := s.rootAt(path); isRoot {
			return match{&rootRule, BuiltIn}
		}
	}
	return m
}

// isRestoreTemporary reports whether path's last name matches .*.sc-tmp-*.
func isRestoreTemporary(path string) bool {
	_, name := entry.Split(path)
	return strings.HasPrefix(name, ".") && strings.Contains(name[1:], ".sc-tmp-")
}

func (m match) excludes() bool {
	return m.rule != nil && m.rule.Verb == rules.Exclude
}
