package history

import (
	"errors"
	"fmt"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// ErrNothingEarlier says that there is no change to reverse.
var ErrNothingEarlier = errors.New("nothing to undo")

// NetChange is what a run of entries did to one path, taken together.
type NetChange struct {
	// Before is the path's state ahead of them. It is not Known if they begin
	// with its first sight, or if Lost.
	Before Version
	After  entry.Entry
	// Lost says that the state ahead of them is no longer kept.
	Lost bool
}

// NetChanges sums up entries, given oldest first, by path, in order of first appearance.
func NetChanges(v *store.View, entries []entry.Entry) ([]NetChange, error) {
	var changes []NetChange
	index := map[string]int{}
	for _, e := range entries {
		i, seen := index[e.Path]
		if !seen {
			i, index[e.Path] = len(changes), len(changes)
			changes = append(changes, NetChange{})
		}
		change := &changes[i]
		switch {
		case seen && e.Origin == entry.Restore:
			// What a restore saved first is no part of what it did.
			change.Before, change.Lost = Version{change.After, true}, false
		case seen || e.What == entry.FirstSeen:
		case IsChange(e):
			before, err := Previous(v, e)
			if change.Lost = notKept(err); err != nil && !change.Lost {
				return nil, err
			}
			change.Before = Version{before, err == nil && before.ID != 0}
		default:
			change.Before = Version{e, true}
		}
		change.After = e
	}
	return changes, nil
}

// LatestChange returns the entries of the newest change at or below path that no
// undo has taken back, so that each undo goes further back than the last. For a
// directory that is the part of a set which lies below it.
func LatestChange(v *store.View, path string) ([]entry.Entry, error) {
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	inScope := !Excluded(rules, path)
	var found []entry.Entry
	undoneTo := map[string]entry.ID{}
	alone := true // the path has had nothing below it
	for head, err := range v.Heads(path) {
		if err != nil {
			return nil, err
		}
		alone = alone && head.Path == path
	}
	for e, err := range entriesBelow(v, []string{path}, store.Always) {
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && (alone || e.ID < entry.ID(found[0].Set)) {
			break
		}
		switch limit, undone := undoneTo[e.Path]; {
		case undone && e.ID > limit, inScope && Excluded(rules, e.Path):
		case e.Undo && len(found) == 0:
			undoneTo[e.Path] = e.From
		case len(found) == 0 && IsChange(e), len(found) > 0 && e.Set == found[0].Set:
			found = append(found, e)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: history has no earlier version of %s", ErrNothingEarlier, path)
	}
	slices.Reverse(found)
	return found, nil
}

// Excluded reports whether the scope leaves out a path below one of its roots.
// What is there now is no business of a command that does not name it.
func Excluded(rules *scope.Scope, path string) bool {
	_, inside := rules.RootOf(path)
	return inside && !rules.Covers(path, false) && !rules.Covers(path, true)
}

// WithContents returns an entry and, if it created or deleted a directory, the
// entries of its set for what the directory held.
func WithContents(v *store.View, e entry.Entry) ([]entry.Entry, error) {
	before, err := Previous(v, e)
	if notKept(err) || err == nil && (before.Kind == entry.Dir) == (e.Kind == entry.Dir) {
		return []entry.Entry{e}, nil
	} else if err != nil {
		return nil, err
	}
	members, err := Set(v, e.Set)
	return slices.DeleteFunc(members, func(other entry.Entry) bool {
		return other.ID != e.ID && (other.Path == e.Path || !entry.Within(other.Path, e.Path))
	}), err
}

// LaterChange returns the first entry after e that changed its path again, or the zero Entry.
func LaterChange(v *store.View, e entry.Entry) (entry.Entry, error) {
	for later := e; ; {
		var err error
		if later, err = v.After(e.Path, later.ID); notKept(err) {
			return v.At(e.Path, v.Last())
		} else if err != nil || later.ID == 0 || !later.Same(e.State) {
			return later, err
		}
	}
}
