package changes

import (
	"slices"
	"strings"

	"smartconfig/shared/entry"
)

// copiedVersions is how many of each path's newest versions are looked at as the
// source of a copy.
const copiedVersions = 16

// hashPrefix keeps an index of every path small. A match is checked in full.
type hashPrefix [8]byte

// copiesPrivate reports whether a new file's content first appeared at another
// path, and is private there. That is how a copy or a rename looks in history.
func (g *Gate) copiesPrivate(e entry.Entry) (bool, error) {
	if g.firstHolder == nil {
		if err := g.indexContents(); err != nil {
			return false, err
		}
	}
	id := g.firstHolder[hashPrefix(e.Hash[:])]
	cameLater := e.ID != 0 && id >= e.ID
	if id == 0 || cameLater {
		return false, nil
	}
	source, err := g.view.Entry(id)
	if err != nil || source.Hash != e.Hash || source.Path == e.Path {
		return false, err
	}
	past, err := g.trace(source.Path, func(entry.Entry) (bool, error) { return false, nil })
	if err != nil {
		return false, err
	}
	return past.private[e.Hash], nil
}

// indexContents finds the first holder of each recent content. The store has no
// such table, so this reads every path's head, once, and only for a new file.
func (g *Gate) indexContents() error {
	var heads []entry.ID
	for head, err := range g.view.Heads("/") {
		if err != nil {
			return err
		}
		// What a user puts in their home must not change how another path is shown.
		if head.Kind != entry.Dir && !strings.Contains(head.Path, "/.ssh/") {
			heads = append(heads, head.ID)
		}
	}
	slices.Sort(heads)
	holders := map[hashPrefix]entry.ID{}
	const batchSize = 1024
	for batch := range slices.Chunk(heads, batchSize) {
		newest, err := g.view.Lookup(batch)
		if err != nil {
			return err
		}
		for i, head := range newest {
			versions := newest[i : i+1]
			if head.What != entry.FirstSeen {
				versions, err = g.versions(head.Path, copiedVersions)
			}
			if err != nil {
				return err
			}
			noteHolders(holders, versions)
		}
	}
	g.firstHolder = holders
	return nil
}

func noteHolders(holders map[hashPrefix]entry.ID, versions []entry.Entry) {
	for _, e := range versions {
		key := hashPrefix(e.Hash[:])
		isFirst := holders[key] == 0 || e.ID < holders[key]
		if e.Kind == entry.File && isFirst {
			holders[key] = e.ID
		}
	}
}
