package history

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// ErrNoHistory says that nothing was ever recorded at or below a path.
var ErrNoHistory = errors.New("has no history")

func notKept(err error) bool { return errors.Is(err, store.ErrNotKept) }

// Query picks entries. Its zero fields pick everything, but Span must be set.
type Query struct {
	// Paths each stand for everything below them.
	Paths []string
	Span  store.Span
	// Tier is the least important tier that is wanted.
	Tier uint8
	// By is a user, a program or a package manager, and ByAlias another name for the same.
	By, ByAlias string
}

// Log yields the entries that a query picks, newest first. With paths, its cost
// does not depend on what else history holds.
func Log(v *store.View, q Query) iter.Seq2[entry.Entry, error] {
	candidates := v.Entries(q.Span, store.NewestFirst)
	if len(q.Paths) > 0 && !slices.Contains(q.Paths, "/") {
		candidates = entriesBelow(v, q.Paths, q.Span)
	}
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range candidates {
			if err != nil {
				yield(e, err)
				return
			}
			if q.picks(&e) && !yield(e, nil) {
				return
			}
		}
	}
}

// CheckRecorded fails with ErrNoHistory if nothing was ever recorded at or below a path.
func CheckRecorded(v *store.View, path string) error {
	for _, err := range v.Heads(path) {
		return err
	}
	return fmt.Errorf("%s %w", path, ErrNoHistory)
}

func (q Query) picks(e *entry.Entry) bool {
	if q.Tier != 0 && e.Tier > q.Tier {
		return false
	}
	return q.By == "" || answersTo(e.By, q.By) || answersTo(e.By, q.ByAlias)
}

// answersTo reports whether a name is an author's user, program or package manager.
// A manager also answers to its family's name: apt-get to apt, dnf-automatic to dnf.
func answersTo(by entry.Author, name string) bool {
	if name == "" {
		return false
	}
	manager := by.Package.Manager()
	return name == by.User || name == by.Program || name == manager || strings.HasPrefix(manager, name+"-")
}
