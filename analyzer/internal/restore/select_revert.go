package restore

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Former is what a path is to go back to. The zero Former leaves it alone.
type Former struct {
	// Entry is one of the engine's store. For a path that was absent it needs only a Path.
	entry.Entry
	// Content, unless nil, stands in for the store's, which may be damaged. With
	// it even a fingerprint-only entry can be put back, and it never enters the store.
	Content []byte
	// RemoveUnstored lets a fingerprint-only file be moved away, if the path was absent.
	RemoveUnstored bool
	// Keep, if set, is why a file that exists keeps its content.
	Keep Reason
}

// Revert selects what a request lists, to be as former says. Unlike At it spares
// no account file, and leaves it to former to prove that a path was absent.
// concerns reports whether a tree that cannot be read matters.
func Revert(request scan.Request, concerns func(tree string) bool, former func(*store.View, *store.Delta) Former) Selector {
	return func(op *operation) (*selection, error) {
		ask := func(d *store.Delta) (goal, error) {
			was := former(op.view, d)
			g := goal{wanted: was.Path != "", state: was.State, from: was.ID, keepContent: was.Keep, removesUnstored: was.RemoveUnstored}
			if content := was.Content; content != nil {
				g.supply = func() ([]byte, error) { return content, nil }
			}
			return g, nil
		}
		return &selection{
			request: request, goal: ask, stray: ask,
			concerns: func(tree string, _ bool) (bool, error) { return concerns(tree), nil },
		}, nil
	}
}
