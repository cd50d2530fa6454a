package changes

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// cachedLineages bounds the memory of a command that visits every path.
const cachedLineages = 1024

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
	private, recorded := past.private[prefixOf(e.Hash)]
	judgedPublic := recorded || past.neverPrivate
	switch {
	case past.closed || private:
		return true, nil
	case e.ID != 0 && judgedPublic:
		return false, nil
	case recorded:
		return g.closed(e)
	}
	return g.judgeNew(e, past)
}

// hashPrefix stands for a content, and keeps the tables of a long history small.
type hashPrefix [8]byte

func prefixOf(hash entry.Hash) hashPrefix { return hashPrefix(hash[:]) }

// lineage is what one path's history says of its contents, as far as it has been traced.
type lineage struct {
	// closed is set if the path's newest file is closed, under its directories as they are now.
	closed bool
	marks  store.PrivateMarks

	through     entry.ID
	private     map[hashPrefix]bool
	everPrivate bool
	// neverPrivate is set if tracing was skipped, and private is then empty.
	neverPrivate bool
	// These describe the last version that was traced.
	exists, lastIsPrivate bool
}

// lineageOf traces all of a path's history, unless the file is closed and that makes no difference.
func (g *Gate) lineageOf(path string) (*lineage, error) {
	if g.view != nil && g.sweepPays() {
		if err := g.sweepHistory(); err != nil {
			return nil, err
		}
	}
	if len(g.lineages) >= cachedLineages && g.lineages[path] == nil {
		clear(g.lineages)
	}
	past, err := g.beginLineage(path)
	if err != nil {
		return nil, err
	}
	if g.view == nil {
		return past, nil
	}
	g.skipIfNeverPrivate(path, past)
	if past.closed {
		return past, nil
	}
	return past, g.trace(path, past, g.view.Last())
}

func (g *Gate) beginLineage(path string) (*lineage, error) {
	if past, ok := g.lineages[path]; ok {
		return past, nil
	}
	past := &lineage{private: map[hashPrefix]bool{}}
	if g.view == nil {
		return past, nil
	}
	var err error
	past.marks, _, err = store.PrivateMarksOf(path).Get(g.view)
	if err != nil {
		return nil, err
	}
	past.closed, err = g.newestIsClosed(path)
	if err != nil {
		return nil, err
	}
	g.lineages[path] = past
	return past, nil
}

func (g *Gate) newestIsClosed(path string) (bool, error) {
	if found := g.swept[path]; found != nil && !found.mayBeClosed {
		return false, nil
	}
	for id, err := range g.view.KeptVersions(path, store.Always, store.NewestFirst) {
		if err != nil {
			return false, err
		}
		e, err := g.view.Entry(id)
		if err != nil {
			return false, err
		}
		if e.Kind.Regular() {
			e.ID = g.view.Last() // Its directories count as they are now.
			return g.closed(e)
		}
	}
	return false, nil
}

// trace judges a path's versions up to a point, going on from where it last stopped.
// A copy has its source traced first. That ends, since the source is always the older.
func (g *Gate) trace(path string, past *lineage, point entry.ID) error {
	if point <= past.through {
		return nil
	}
	for e, err := range g.versions(path, store.Span{First: past.through + 1, Last: point}) {
		if err != nil {
			return err
		}
		states := []entry.Entry{e}
		if past.through == 0 {
			states = withPruned(states)
		}
		// Whatever asks about this path meanwhile asks about an earlier version.
		past.through = e.ID
		if _, marked := slices.BinarySearch(past.marks.Entries, e.ID); marked {
			past.lastIsPrivate = true
		}
		for _, state := range states {
			if err := g.learn(state, past); err != nil {
				return err
			}
		}
	}
	past.through = point
	return nil
}

// learn takes in the next version of a path.
func (g *Gate) learn(e entry.Entry, past *lineage) error {
	if e.Kind == entry.File && e.Size > 0 {
		private, seen := past.private[prefixOf(e.Hash)]
		if !seen {
			var err error
			private, err = g.judgeNew(e, past)
			if err != nil {
				return err
			}
		}
		past.private[prefixOf(e.Hash)] = private
		past.lastIsPrivate = private
		past.everPrivate = past.everPrivate || private
	}
	past.exists = e.Kind.Regular() && e.Size > 0
	return nil
}

// judgeNew judges content that a path has not had before.
func (g *Gate) judgeNew(e entry.Entry, past *lineage) (bool, error) {
	if past.lastIsPrivate {
		return true, nil
	}
	closed, err := g.closed(e)
	if closed || err != nil {
		return closed, err
	}
	if past.exists || e.What == entry.FirstSeen {
		return false, nil
	}
	return g.copiesPrivate(e)
}

// versions yields a path's kept entries within a span, oldest first.
func (g *Gate) versions(path string, span store.Span) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		if g.view == nil {
			return
		}
		ids, err := g.versionIDs(path, span, store.OldestFirst, math.MaxInt)
		if err != nil {
			yield(entry.Entry{}, err)
			return
		}
		g.entries(ids)(yield)
	}
}

// versionIDs returns at most so many ids of a path's kept entries.
func (g *Gate) versionIDs(path string, span store.Span, order store.Order, most int) ([]entry.ID, error) {
	var ids []entry.ID
	for id, err := range g.view.KeptVersions(path, span, order) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
		if len(ids) == most {
			break
		}
	}
	return ids, nil
}

// entries yields the entries with some ids, and holds only a batch of them at a time.
func (g *Gate) entries(ids []entry.ID) iter.Seq2[entry.Entry, error] {
	const batchSize = 1024
	return func(yield func(entry.Entry, error) bool) {
		for batch := range slices.Chunk(ids, batchSize) {
			g.fetched += len(batch)
			found, err := g.view.Lookup(batch)
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			for _, e := range found {
				if !yield(e, nil) {
					return
				}
			}
		}
	}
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
