package changes

import (
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Reading all history in order costs about as much as fetching an eighth of it path
// by path. A command that has fetched that much, such as an export, changes over.
const (
	sweepShare = 8
	sweepFloor = 4096
)

// sweep is what one pass over history found of a path.
type sweep struct {
	// suspect is set if some version may be private.
	suspect bool
	exists  bool
}

func (g *Gate) sweepPays() bool {
	return g.swept == nil && g.fetched > max(sweepFloor, int(g.view.Last()/sweepShare))
}

// sweepHistory finds the paths that were never private, which then need no tracing.
func (g *Gate) sweepHistory() error {
	swept := map[string]*sweep{}
	for e, err := range g.view.Entries(store.Always, store.OldestFirst) {
		if err != nil {
			return err
		}
		found := swept[e.Path]
		if found == nil {
			// The first entry may tell of a closed version that was pruned.
			found = &sweep{suspect: len(withPruned([]entry.Entry{e})) > 1}
			swept[strings.Clone(e.Path)] = found
		}
		if !found.suspect && e.Kind == entry.File && e.Size > 0 {
			found.suspect, err = g.judgeNew(e, &lineage{exists: found.exists})
			if err != nil {
				return err
			}
		}
		found.exists = e.Kind.Regular() && e.Size > 0
	}
	g.swept = swept
	return nil
}

// skipIfNeverPrivate brings a lineage up to date, if the sweep has shown that it holds nothing private.
func (g *Gate) skipIfNeverPrivate(path string, past *lineage) {
	found := g.swept[path]
	if found == nil || found.suspect || len(past.marks.Entries) > 0 {
		return
	}
	past.neverPrivate = true
	past.exists = found.exists
	past.through = g.view.Last()
}
