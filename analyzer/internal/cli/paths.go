package cli

import (
	"errors"
	"os"
	"path/filepath"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// machinePath returns what a PATH argument is called on the recorded machine.
// Under --root /mnt, /etc/fstab and /mnt/etc/fstab are the same path; a relative
// one starts from the working directory if that leads inside, else from the root.
func (s *session) machinePath(arg string) (string, error) {
	if arg == "" {
		return "", s.usage("a path cannot be empty")
	}
	host := filepath.Clean(arg)
	if !filepath.IsAbs(arg) {
		dir, err := os.Getwd()
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		}
		host = filepath.Join(dir, arg)
	}
	if path, inside := s.machine.Root.MachinePath(host); inside {
		return path, nil
	}
	if typed, err := filepath.Abs(s.Root); err == nil && entry.Within(host, typed) { // --root may pass through a link
		return filepath.Join("/", host[len(typed):]), nil
	}
	return filepath.Join("/", arg), nil
}

// paths resolves PATH arguments. One that history does not know is taken through
// any links above it, so that a file has one name, and the rules for that name apply.
func (s *session) paths(v *store.View, args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, nil
	}
	_, rules, err := v.Rules()
	paths := make([]string, len(args))
	for i := 0; err == nil && i < len(args); i++ {
		if paths[i], err = s.machinePath(args[i]); err != nil {
			break
		}
		if err = history.CheckRecorded(v, paths[i:i+1]); errors.Is(err, history.ErrNoHistory) {
			paths[i], err = s.withoutLinks(rules, paths[i])
		}
		s.remarkOnLink(v, paths[i])
	}
	return paths, err
}

// remarkOnLink speaks up when a path is a link to a recorded one: an edit made
// through the link is in the other's history.
func (s *session) remarkOnLink(v *store.View, path string) {
	if head, _ := v.Head(path); head.Kind != entry.Link || s.JSON {
		return
	}
	if target, err := s.machine.Root.Resolve(path); err == nil && target != path && history.CheckRecorded(v, []string{target}) == nil {
		s.remark("%s is a link; for edits to what it points to: %s", path, s.inline("log", target))
	}
}

func (s *session) withoutLinks(rules *scope.Scope, path string) (string, error) {
	dir, name := entry.Split(path)
	cursor := scan.Cursor(s.machine.Root, rules)
	defer cursor.Close()
	if _, inside := rules.RootOf(path); inside {
		if _, err := cursor.Dir(dir); err == nil {
			return path, nil // the way to a root keeps its own name
		}
	}
	dir, err := s.machine.Root.Resolve(dir)
	return filepath.Join(dir, name), err
}

// recordedPaths is paths for a command that has nothing to say of one without history.
func (s *session) recordedPaths(v *store.View, args []string) ([]string, error) {
	paths, err := s.paths(v, args)
	for i := 0; err == nil && i < len(paths); i++ {
		err = s.withGuess(v, history.CheckRecorded(v, paths[i:i+1]), args[i], paths[i])
	}
	return paths, err
}

// knownPaths is recordedPaths, but also takes a new path that is in scope.
func (s *session) knownPaths(v *store.View, args []string) ([]string, error) {
	paths, err := s.paths(v, args)
	for i := 0; err == nil && i < len(paths); i++ {
		if err = history.CheckRecorded(v, paths[i:i+1]); errors.Is(err, history.ErrNoHistory) {
			_, rules, _ := v.Rules()
			cursor := scan.Cursor(s.machine.Root, rules)
			if _, info, _ := cursor.Stat(paths[i]); info.Kind != entry.Absent && rules.Covers(paths[i], info.Kind == entry.Dir) {
				err = nil
			}
			cursor.Close()
		}
		err = s.withGuess(v, err, args[i], paths[i])
	}
	return paths, err
}
