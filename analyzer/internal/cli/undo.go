package cli

import (
	"errors"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/store"
)

type undoCommand struct {
	What string `arg:"" name:"id|set|path" help:"An entry, a set, or a path."`
	restoreFlags
	SkipChanged bool `help:"Go on without the paths that have changed again since."`
}

func (*undoCommand) Help() string {
	return `With a path, reverses its latest change, recorded or not; each repeat steps further back. A path that has changed again since is refused.

Examples:

	sc undo 1432
	sc undo s1400
	sc undo /etc/fstab`
}

func (c *undoCommand) Run(s *session) error {
	err := s.restoreChosen(c.selector, c.restoreFlags, c.SkipChanged)
	if left, ok := errors.AsType[restore.Leftover](err); ok && left.Reason == restore.ChangedSince {
		if _, isSet := history.ParseSet(c.What); isSet && !c.SkipChanged {
			return hinted{err, s.again("--skip-changed") + "  # or --force, to undo that too"}
		}
	}
	return err
}

func (c *undoCommand) selector(s *session, v *store.View) (restore.Selector, error) {
	if id, ok := history.ParseID(c.What); ok {
		e, err := v.Entry(id)
		if err != nil {
			return nil, err
		}
		entries, err := history.WithContents(v, e)
		return restore.UndoEntries(entries), err
	}
	if set, ok := history.ParseSet(c.What); ok {
		members, err := history.Set(v, set)
		return restore.UndoEntries(members), err
	}
	paths, err := s.knownPaths(v, []string{c.What})
	if err != nil {
		return nil, err
	}
	return restore.UndoPath(paths[0]), nil
}
