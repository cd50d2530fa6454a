package restore

import (
	"errors"
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
	"smartconfig/shared/store"
)

// ErrOtherSystem refuses to restore everything from another machine or release.
var ErrOtherSystem = errors.New("that point belongs to another system")

// AccountFiles are the files that only make sense together.
var AccountFiles = []string{"/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow", "/etc/subuid", "/etc/subgid"}

// At selects paths, or without any the whole scope, to be as they were at a point.
func At(point entry.ID, paths []string) Selector {
	return func(op *operation) (*selection, error) {
		_, rules, err := op.view.Rules()
		if err != nil {
			return nil, err
		}
		// Naming /etc, or what lies above a root, is not naming each file in it.
		named := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			root, inside := rules.RootOf(path)
			holdsRoot := slices.ContainsFunc(rules.Roots(), func(r scope.Root) bool { return entry.Within(r.Path, path) })
			usersOwn := inside && root.User
			return holdsRoot && !usersOwn
		})
		wholeSystem := len(paths) == 0 || entry.WithinAny("/etc", paths)
		if wholeSystem && !op.options.Force {
			if err := CheckSameSystem(op.Machine, op.view, point); err != nil {
				return nil, err
			}
		}
		past := history.PastAt(op.view, point)
		sel := &selection{
			request:     scan.Request{Targets: scan.Named(paths), ChangedAfter: point},
			named:       paths,
			sparesUsers: true,
			expect:      past.Expect,
		}
		sel.concerns = func(tree string, faulty bool) (bool, error) {
			if faulty {
				return true, nil // It may hold changes that were never recorded.
			}
			return changedAfter(op.view, tree, point)
		}
		sel.goal = func(d *store.Delta) (goal, error) {
			then, err := past.Of(d)
			switch {
			case errors.Is(err, store.ErrNotKept):
				return deny(NotKept, ""), nil
			case err != nil:
				return goal{}, err
			case !then.Known && slices.Contains(named, d.Path()) && len(paths) == 1 && d.After().Kind != entry.Dir:
				return goal{}, Leftover{Path: d.Path(), Reason: Unproven}
			case !then.Known && d.After().Kind == entry.Absent:
				return goal{}, nil
			case !then.Known:
				return goal{keepContent: Unproven}, nil
			}
			g := goalOf(then.Entry)
			isOrWasFile := d.After().Kind.Regular() || then.Kind.Regular()
			switch {
			case entry.WithinAny(d.Path(), named):
			case distro.BelongsToOSTree(d.Path(), d.After(), then.State):
				if !slices.Contains(paths, d.Path()) && !d.After().Same(then.State) {
					return goal{keepContent: Pinned}, nil
				}
			case scope.InCronSpool(d.Path()) && isOrWasFile:
				// Even a missing one stays so: its user may have stopped those jobs on purpose.
				g.keepContent = Crontab
			case d.After().Kind.Regular():
				g.keepContent = op.reasonToKeep(rules, d, g.state)
			}
			return g, nil
		}
		return sel, nil
	}
}

// reasonToKeep says why a file that was not named keeps its present content, if it does.
// A file that a crash has filled with zeros has none worth keeping.
func (op *operation) reasonToKeep(rules *scope.Scope, d *store.Delta, want entry.State) Reason {
	path, have := d.Path(), d.After()
	credential := slices.Contains(AccountFiles, path) || grantsLogin(path)
	replacesSecret := have.Withheld == entry.Secret && want.Kind != entry.Absent && want.Kind != entry.Fingerprint && !have.SameContent(want)
	spared := credential || replacesSecret || rules.Pinned(path)
	if !spared {
		return ""
	}
	content := d.Content()
	if have.Kind == entry.Fingerprint {
		content, _ = op.Machine.Root.ReadFile(path, scan.DefaultLimits.Content) // What cannot be read is judged by its path.
	}
	switch {
	case secret.Blank(content), credential && secret.Zeroed(content):
		return ""
	case credential:
		return Credential
	case rules.Pinned(path):
		return Pinned
	case rules.Digest(path), secret.Whole(path, content):
		return Credential // A real key has taken a placeholder's place, and something may depend on it.
	}
	return ""
}

// grantsLogin reports whether a file lists keys or principals that sshd lets in.
func grantsLogin(path string) bool {
	dir, name := entry.Split(path)
	_, dirName := entry.Split(dir)
	return dirName == "authorized_keys.d" ||
		slices.Contains([]string{"authorized_keys", "authorized_keys2", "authorized_principals"}, name)
}

func changedAfter(v *store.View, tree string, point entry.ID) (bool, error) {
	for head, err := range v.Heads(tree) {
		if err != nil || head.ID > point {
			return true, err
		}
	}
	return false, nil
}

// CheckSameSystem compares the machine at a point with the one on the disk. If
// the disk has lost its identity, the newest recorded one stands in.
func CheckSameSystem(m *machine.Machine, v *store.View, point entry.ID) error {
	then, err := machine.EpochAt(v, point)
	if err != nil {
		return err
	}
	newest, err := machine.EpochAt(v, v.Last())
	if err != nil {
		return err
	}
	now := m.Identity()
	if now.Release == "" {
		now.Release = newest.Release
	}
	otherLineage := now.Machine == "" && then.Lineage != "" && then.Lineage != newest.Lineage
	switch {
	case !then.SameMachine(now) || otherLineage:
		return fmt.Errorf("%w: the machine-id has changed since", ErrOtherSystem)
	case !then.SameRelease(now):
		return fmt.Errorf("%w: it ran %s, and this is %s", ErrOtherSystem, then.Release, now.Release)
	}
	return nil
}
