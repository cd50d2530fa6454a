package app

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/when"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// machinePath returns what a PATH argument is called on the recorded machine.
// Under --root /mnt, /etc/fstab and /mnt/etc/fstab are the same path. A relative
// one starts from the working directory if that leads inside, else from the root.
func (a *App) machinePath(arg string) (string, error) {
	if arg == "" {
		return "", hint.Usage("a path cannot be empty")
	}
	host, err := hostPath(arg)
	if err != nil {
		return "", err
	}
	if path, inside := a.Machine.Root.MachinePath(host); inside {
		return path, nil
	}
	// The root as it was typed may pass through a link.
	typedRoot, err := filepath.Abs(a.place.Root)
	if err == nil && entry.Within(host, typedRoot) {
		return filepath.Join("/", host[len(typedRoot):]), nil
	}
	return filepath.Join("/", arg), nil
}

func hostPath(arg string) (string, error) {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", fmt.Errorf("find the working directory: %w", err)
	}
	return filepath.Join(dir, arg), nil
}

// plainPath is machinePath taken through any links above it, so that a file has
// one name, and the rules for that name apply.
func (a *App) plainPath(rules *scope.Scope, arg string) (string, error) {
	path, err := a.machinePath(arg)
	if err != nil {
		return "", err
	}
	dir, name := entry.Split(path)
	if a.isPlainDirectory(rules, path, dir) {
		return path, nil
	}
	dir, err = a.Machine.Root.Resolve(dir)
	return filepath.Join(dir, name), err
}

// isPlainDirectory reports whether a scan reaches a path's directory by that
// name. The way to a root keeps its own name, even if it has links.
func (a *App) isPlainDirectory(rules *scope.Scope, path, dir string) bool {
	if _, inside := rules.RootOf(path); !inside {
		return false
	}
	cursor := scan.Cursor(a.Machine.Root, rules)
	defer cursor.Close()
	_, err := cursor.Dir(dir)
	return err == nil
}

// paths resolves PATH arguments. A name that history knows stays as it is.
func (a *App) paths(v *store.View, args []string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		path, err := a.path(v, arg)
		if err != nil {
			return nil, err
		}
		a.mentionLink(v, path)
		paths = append(paths, path)
	}
	return paths, nil
}

func (a *App) path(v *store.View, arg string) (string, error) {
	path, err := a.machinePath(arg)
	if err != nil {
		return "", err
	}
	err = history.CheckRecorded(v, path)
	if !errors.Is(err, history.ErrNoHistory) {
		return path, err
	}
	_, rules, err := v.Rules()
	if err != nil {
		return "", err
	}
	return a.plainPath(rules, arg)
}

// mentionLink speaks up when a path is a link to a recorded one, since an edit
// made through the link is in the other's history.
func (a *App) mentionLink(v *store.View, path string) {
	if head, _ := v.Head(path); head.Kind != entry.Link {
		return
	}
	target, err := a.Machine.Root.Resolve(path)
	if err != nil || target == path {
		return
	}
	if history.CheckRecorded(v, target) != nil {
		return
	}
	a.observer.Aside("%s is a link; for edits to what it points to: %s", path, hint.Run("log", target))
}

// recordedPaths is paths for a command that has nothing to say of one without history.
func (a *App) recordedPaths(v *store.View, args []string, forPoint pointFlag) ([]string, error) {
	return a.checkedPaths(v, args, forPoint, func(string) bool { return false })
}

// knownPaths is recordedPaths, but also takes a new path that is in scope.
func (a *App) knownPaths(v *store.View, args []string, forPoint pointFlag) ([]string, error) {
	return a.checkedPaths(v, args, forPoint, func(path string) bool { return a.existsInScope(v, path) })
}

func (a *App) checkedPaths(v *store.View, args []string, forPoint pointFlag, needsNoHistory func(path string) bool) ([]string, error) {
	paths, err := a.paths(v, args)
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		err := history.CheckRecorded(v, path)
		if errors.Is(err, history.ErrNoHistory) {
			if needsNoHistory(path) {
				continue
			}
			return nil, hint.With(err, a.guess(v, args[i], path, forPoint))
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (a *App) existsInScope(v *store.View, path string) bool {
	_, rules, err := v.Rules()
	if err != nil {
		return false
	}
	cursor := scan.Cursor(a.Machine.Root, rules)
	defer cursor.Close()
	_, info, _ := cursor.Stat(path) // What cannot be looked at is taken as absent.
	return info.Kind != entry.Absent && rules.Covers(path, info.Kind == entry.Dir)
}

// point resolves an --at, and says which entry it chose unless it was given one.
func (a *App) point(v *store.View, text string) (entry.ID, error) {
	point, err := history.Resolve(v, text, history.At, a.Now)
	if err != nil {
		return 0, err
	}
	if _, isID := history.ParseID(strings.TrimSpace(text)); isID {
		return point, nil
	}
	// The entry itself may have been pruned, and the point stands without it.
	if e, err := v.Entry(point); err == nil {
		a.observer.Remark("%s is just after entry %v, of %s", text, e.ID, when.Second(e.Time))
	}
	return point, nil
}

// pointOrNewest is point for an --at that may have been left out.
func (a *App) pointOrNewest(v *store.View, text string) (entry.ID, error) {
	if text == "" {
		return v.Last(), nil
	}
	return a.point(v, text)
}

func (a *App) machinePaths(args []string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		path, err := a.machinePath(arg)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
