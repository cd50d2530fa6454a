package changes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

const (
	// recentVersions bounds how many of a path's versions are read besides its
	// first, so that the cost of a verdict does not grow with history.
	recentVersions = 1000
	// cachedLineages bounds the memory of a command that visits every path.
	cachedLineages = 1024
)

// Private reports whether every value in a file's version is to be taken for a
// secret. An entry without an ID stands for what is on the disk.
//
// A file is closed if its mode, its ACL or a directory above it keeps other users
// from reading it. While it is closed, all its versions are private. Once it is
// open, each content is judged by how it first appeared: it is private if the file
// was closed then, or if it was an edit or a copy of private content. So loosening
// a mode reveals nothing, and tightening one for a while hides nothing for good.
func (g *Gate) Private(e entry.Entry) (bool, error) {
	if e.Kind != entry.File || e.Size == 0 || redact.Known(e.Path) {
		return false, nil
	}
	private, err := g.private(e)
	if err != nil {
		return false, fmt.Errorf("find out who could read %s: %w", e.Path, err)
	}
	return private, nil
}

func (g *Gate) private(e entry.Entry) (bool, error) {
	past, err := g.lineageOf(e.Path)
	if err != nil {
		return false, err
	}
	private, recorded := past.private[e.Hash]
	switch {
	case past.closed || private:
		return true, nil
	case recorded && e.ID != 0:
		return false, nil
	case recorded:
		return g.closed(e)
	}
	return g.judgeNew(e, past, g.copiesPrivate)
}

// lineage is what one path's history says of its contents.
type lineage struct {
	private map[entry.Hash]bool
	// The rest describes the newest version.
	exists         bool
	closed         bool
	newestIsSecret bool
}

func (g *Gate) lineageOf(path string) (*lineage, error) {
	if past, ok := g.lineages[path]; ok {
		return past, nil
	}
	past, err := g.trace(path, g.copiesPrivate)
	if err != nil {
		return nil, err
	}
	if len(g.lineages) == cachedLineages {
		clear(g.lineages)
	}
	g.lineages[path] = past
	return past, nil
}

// A copyTest reports whether a new file has the content of another, private one.
type copyTest func(entry.Entry) (bool, error)

// trace judges a path's versions from the oldest on.
func (g *Gate) trace(path string, isCopy copyTest) (*lineage, error) {
	versions, err := g.versions(path, recentVersions)
	if err != nil {
		return nil, err
	}
	past := &lineage{private: map[entry.Hash]bool{}}
	var newest entry.Entry
	for _, e := range withPruned(versions) {
		if e.Kind == entry.File && e.Size > 0 {
			private, seen := past.private[e.Hash]
			if !seen {
				private, err = g.judgeNew(e, past, isCopy)
				if err != nil {
					return nil, err
				}
			}
			past.private[e.Hash], past.newestIsSecret = private, private
		}
		past.exists = e.Kind.Regular() && e.Size > 0
		if e.Kind.Regular() {
			newest = e
		}
	}
	if newest.ID == 0 {
		return past, nil
	}
	// Its directories count as they are now.
	newest.ID, newest.Time = g.view.Last(), time.Time{}
	past.closed, err = g.closed(newest)
	return past, err
}

// judgeNew judges content that a path has not had before.
func (g *Gate) judgeNew(e entry.Entry, past *lineage, isCopy copyTest) (bool, error) {
	if past.newestIsSecret {
		return true, nil
	}
	closed, err := g.closed(e)
	if closed || err != nil {
		return closed, err
	}
	if past.exists || e.What == entry.FirstSeen {
		return false, nil
	}
	return isCopy(e)
}

// versions returns a path's first kept entry and its newest ones, oldest first.
func (g *Gate) versions(path string, most int) ([]entry.Entry, error) {
	if g.view == nil {
		return nil, nil
	}
	var ids []entry.ID
	for id, err := range g.view.KeptVersions(path, store.Always, store.NewestFirst) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
		if len(ids) == most {
			break
		}
	}
	if len(ids) == most {
		earlier, err := g.firstVersions(path, ids[most-1]-1)
		if err != nil {
			return nil, err
		}
		ids = append(ids, earlier...)
	}
	slices.Sort(ids)
	return g.view.Lookup(ids)
}

// firstVersions returns two ids, since the first may only say that the path did not exist.
func (g *Gate) firstVersions(path string, last entry.ID) ([]entry.ID, error) {
	var ids []entry.ID
	for id, err := range g.view.KeptVersions(path, store.Span{First: 1, Last: last}, store.OldestFirst) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
		if len(ids) == 2 {
			break
		}
	}
	return ids, nil
}

// withPruned adds what a prune has dropped, if the first kept entry tells of it, as
// "mode 0600->0777" does. That state is dated to the start of history. A restore
// tells nothing, since the mode that it put back is the older of the two.
func withPruned(versions []entry.Entry) []entry.Entry {
	if len(versions) == 0 || versions[0].Origin == entry.Restore {
		return versions
	}
	pruned := versions[0]
	_, change, _ := strings.Cut(string(pruned.What), "mode ")
	old, _, _ := strings.Cut(change, "->")
	mode, err := strconv.ParseUint(old, 8, 12)
	if err != nil {
		return versions
	}
	pruned.ID, pruned.Mode, pruned.What = 1, entry.Mode(mode), entry.FirstSeen
	return slices.Insert(versions, 0, pruned)
}
