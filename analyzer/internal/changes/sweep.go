package changes

import (
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Reading all history in order costs about as much as fetching an eighth of it path
// by path. A command that has fetched that much, such as a long log, changes over.
const (
	sweepShare = 8
	sweepFloor = 4096
)

// sweep is what one pass over history found of a path.
type sweep struct {
	// suspect is set if some version may be private.
	suspect bool
	exists  bool
	// mayBeClosed is set once a version is closed, or if a directory above ever was.
	mayBeClosed bool
	// ofUser is set in a user's area, where nothing counts as the source of a copy.
	ofUser bool
}

// ExpectEveryPath tells the gate that it will be asked about all paths, so that it
// reads history in order from the first question on.
func (g *Gate) ExpectEveryPath() { g.everyPath = true }

func (g *Gate) sweepPays() bool {
	fetchedMuch := g.fetched > max(sweepFloor, int(g.view.Last()/sweepShare))
	isWanted := g.everyPath || fetchedMuch
	return isWanted && g.swept == nil
}

// sweepHistory finds the paths that were never private, which then need no tracing.
// It also indexes every content, ahead of any entry that could be a copy of it.
func (g *Gate) sweepHistory() error {
	_, rules, err := g.view.Rules()
	if err != nil {
		return err
	}
	g.firstHolder = map[hashPrefix]entry.ID{}
	g.busy = nil
	swept := map[string]*sweep{}
	for e, err := range g.view.Entries(store.Always, store.OldestFirst) {
		if err != nil {
			return err
		}
		found := swept[e.Path]
		if found == nil {
			// The first entry may tell of a closed version that was pruned.
			found = &sweep{suspect: len(withPruned([]entry.Entry{e})) > 1}
			found.ofUser = rules.UserArea(e.Path) != ""
			found.mayBeClosed, err = g.everEnclosed(e.Path)
			if err != nil {
				return err
			}
			swept[strings.Clone(e.Path)] = found
		}
		if !found.ofUser {
			noteHolder(g.firstHolder, e)
		}
		if e.Kind.Regular() && denies(e.Metadata, mayRead) {
			found.mayBeClosed = true
		}
		isOpenEdit := found.exists && !found.mayBeClosed
		if !found.suspect && !isOpenEdit && e.Kind == entry.File && e.Size > 0 {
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

// everEnclosed reports whether a directory above a path would close any version of it.
func (g *Gate) everEnclosed(file string) (bool, error) {
	for path := range entry.Above(file) {
		if path == "/" {
			break
		}
		dir, err := g.directoryAt(path)
		if err != nil {
			return false, err
		}
		if dir.everCloses() {
			return true, nil
		}
	}
	return false, nil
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
