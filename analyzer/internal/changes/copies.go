package changes

import (
	"math"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Every version of a closed file is looked at as the source of a copy. Of a file that
// everyone can read, it is the first, the newest, and those from just before the copy.
const (
	openVersions = 16
	nearVersions = 4
)

// busyPath is an open file with more versions than were indexed.
type busyPath struct {
	path string
	// indexedAfter is the entry after which a copy has its near versions in the index.
	indexedAfter entry.ID
}

// copiesPrivate reports whether a new file's content first appeared at another
// path, and is private there. That is how a copy or a rename looks in history.
func (g *Gate) copiesPrivate(e entry.Entry) (bool, error) {
	if g.firstHolder == nil {
		if err := g.indexContents(); err != nil {
			return false, err
		}
	}
	if err := g.indexNear(e.ID); err != nil {
		return false, err
	}
	id := g.firstHolder[prefixOf(e.Hash)]
	cameLater := e.ID != 0 && id >= e.ID
	if id == 0 || cameLater {
		return false, nil
	}
	source, err := g.view.Entry(id)
	if err != nil || source.Hash != e.Hash || source.Path == e.Path {
		return false, err
	}
	past, err := g.beginLineage(source.Path)
	if err != nil {
		return false, err
	}
	if err := g.trace(source.Path, past, source.ID); err != nil {
		return false, err
	}
	return past.private[prefixOf(e.Hash)], nil
}

// indexContents finds the first holder of each content that may have been copied. The
// store has no such table, so this reads every path's head, once, and only for a new file.
func (g *Gate) indexContents() error {
	_, rules, err := g.view.Rules()
	if err != nil {
		return err
	}
	var heads []entry.ID
	for head, err := range g.view.Heads("/") {
		if err != nil {
			return err
		}
		// What a user supplies must not change how another path is shown.
		if head.Kind != entry.Dir && rules.UserArea(head.Path) == "" {
			heads = append(heads, head.ID)
		}
	}
	slices.Sort(heads)
	holders := map[hashPrefix]entry.ID{}
	var earlier []entry.ID
	for head, err := range g.entries(heads) {
		if err != nil {
			return err
		}
		noteHolder(holders, head)
		ids, err := g.earlierSources(head)
		if err != nil {
			return err
		}
		earlier = append(earlier, ids...)
	}
	if err := g.indexEntries(holders, earlier); err != nil {
		return err
	}
	g.firstHolder = holders
	return nil
}

// indexNear adds what the busy paths held when a copy was recorded, however often they were edited since.
func (g *Gate) indexNear(copied entry.ID) error {
	var near []entry.ID
	for _, busy := range g.busy {
		if copied == 0 || copied > busy.indexedAfter {
			continue
		}
		ids, err := g.versionIDs(busy.path, store.Span{First: 1, Last: copied - 1}, store.NewestFirst, nearVersions)
		if err != nil {
			return err
		}
		g.fetched++ // A search costs as much even if it finds nothing.
		near = append(near, ids...)
	}
	return g.indexEntries(g.firstHolder, near)
}

func (g *Gate) indexEntries(holders map[hashPrefix]entry.ID, ids []entry.ID) error {
	slices.Sort(ids)
	for e, err := range g.entries(slices.Compact(ids)) {
		if err != nil {
			return err
		}
		noteHolder(holders, e)
	}
	return nil
}

// earlierSources returns the versions before a path's newest that a copy may have been made from.
func (g *Gate) earlierSources(newest entry.Entry) ([]entry.ID, error) {
	if newest.What == entry.FirstSeen {
		return nil, nil
	}
	before := store.Span{First: 1, Last: newest.ID - 1}
	recent, err := g.versionIDs(newest.Path, before, store.NewestFirst, openVersions)
	if err != nil || len(recent) < openVersions {
		return recent, err
	}
	closed, err := g.newestIsClosed(newest.Path)
	if err != nil {
		return nil, err
	}
	most := 2 // The first entry may only say that the path did not exist.
	if closed {
		most = math.MaxInt
	} else {
		g.busy = append(g.busy, busyPath{newest.Path, recent[openVersions-nearVersions]})
	}
	oldest, err := g.versionIDs(newest.Path, before, store.OldestFirst, most)
	return append(oldest, recent...), err
}

func noteHolder(holders map[hashPrefix]entry.ID, e entry.Entry) {
	key := prefixOf(e.Hash)
	isFirst := holders[key] == 0 || e.ID < holders[key]
	if e.Kind == entry.File && isFirst {
		holders[key] = e.ID
	}
}
