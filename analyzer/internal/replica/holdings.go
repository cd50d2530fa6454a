package replica

import (
	"maps"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Extent is what one chain may have been sent.
type Extent struct {
	// Began is the store's last entry when the chain was begun, or zero if that is not known.
	Began entry.ID `json:"began"`
	Last  entry.ID `json:"last"`
}

// extents returns what a listing shows of each chain of a lineage, for a store that has no note of them.
func extents(pieces []*listed, lineage string) map[string]Extent {
	found := map[string]Extent{}
	for _, l := range pieces {
		if l.children == 0 && l.Lineage == lineage {
			found[l.Dir()] = Extent{Last: max(l.Last, found[l.Dir()].Last)}
		}
	}
	return found
}

// Holding is a chain that may have versions which the store is not to have.
type Holding struct {
	Destination, Chain string
	// Versions counts a gap as one.
	Versions int
}

// version is an entry whose content the store has had. A chain begun at gone or later never got it.
type version struct{ id, gone entry.ID }

// Holdings returns the chains that were sent any of some entries, or any version
// below a path that the store has let go since. It asks no destination.
func Holdings(v *store.View, path string, entries []entry.ID) (holdings []Holding, err error) {
	cursors, err := Cursors(v.Home())
	if err != nil || len(cursors) == 0 {
		return nil, err
	}
	versions, err := versionsLetGo(v, path)
	for _, id := range entries {
		versions = append(versions, version{id, v.Last() + 1})
	}
	for _, cursor := range cursors {
		for _, chain := range slices.Sorted(maps.Keys(cursor.Sent)) {
			h, extent := Holding{Destination: string(cursor.Destination), Chain: chain}, cursor.Sent[chain]
			for _, version := range versions {
				if version.id <= extent.Last && extent.Began < version.gone {
					h.Versions++
				}
			}
			if h.Versions > 0 {
				holdings = append(holdings, h)
			}
		}
	}
	return holdings, err
}

// versionsLetGo returns the gaps below a path, and what earlier purges erased there.
func versionsLetGo(v *store.View, path string) (versions []version, err error) {
	var lastCut entry.ID
	for cut, err := range store.Cuts.All(v, store.OldestFirst) {
		if lastCut = cut.After + 1; err != nil {
			return nil, err
		}
	}
	for head, err := range v.Heads(path) {
		if err != nil {
			return nil, err
		}
		for gap, err := range v.Gaps(head.Path, store.Always) {
			if versions = append(versions, version{gap.First, lastCut}); err != nil {
				return nil, err
			}
		}
		gone := lastCut
		for id, err := range v.KeptVersions(head.Path, store.Always, store.NewestFirst) {
			var e entry.Entry
			if err == nil {
				e, err = v.Entry(id)
			}
			switch {
			case err != nil:
				return nil, err
			case e.What == entry.Purge:
				gone = id
			case e.Dropped == entry.Purged:
				versions = append(versions, version{id, gone})
			}
		}
	}
	return versions, nil
}
