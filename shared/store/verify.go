package store

import (
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
)

// Progress is told, as a long job goes on, which stage it is in and how far
// along. It may be nil.
type Progress func(stage string, done, total int64)

// Report calls p, unless it is nil.
func (p Progress) Report(stage string, done, total int64) {
	if p != nil {
		p(stage, done, total)
	}
}

// Problem is one thing wrong with a store.
type Problem struct {
	// Entry and Path name the version whose content is damaged, if that is what is wrong.
	Entry   entry.ID
	Path    string
	Message string
}

// Report is what Verify found.
type Report struct {
	// Entries and Objects count what is in the packs.
	Entries, Objects int
	Problems         []Problem
	// Unfinished says that a prune or purge has taken effect, but was stopped
	// before it had emptied the old packs. See Reclaim.
	Unfinished bool

	formatDamaged, packsDamaged bool
	spoiled                     map[objects.PackID]bool // have bytes that fail their check
}

func (r *Report) problem(format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Message: fmt.Sprintf(format, args...)})
}

// Verify reads every commit and object, and checks that the index holds exactly
// what they imply. Like any reader it takes no lock and writes nothing. Bytes
// that a crash left unacknowledged are no problem.
func Verify(h Home, progress Progress) (*Report, error) {
	c := &verifier{view: &View{home: h}, progress: progress, expected: newTally(), bad: map[uint64]bool{}}
	c.spoiled = map[objects.PackID]bool{}
	if err := h.Check(); errors.Is(err, ErrDamaged) && h.hasPacks() {
		c.formatDamaged = true
		c.problem("%s", reason(err))
	} else if err != nil {
		return nil, err
	}
	if err := c.view.pin(); err != nil {
		return nil, err
	}
	defer c.view.Close()
	fault := c.view.openIndex()
	if fault == nil && c.view.tip.sequence == 0 {
		return nil, h.missing()
	}
	if err := c.readPacks(); err != nil {
		return nil, h.failed("read", err)
	}
	if fault == nil {
		fault = c.readIndex()
	}
	if fault != nil {
		c.problem("%s", reason(fault))
	}
	c.Unfinished = c.view.Unfinished()
	report := &c.Report
	if len(c.bad) > 0 {
		c.packsDamaged = true
	}
	if c.packsDamaged {
		c.expected, c.bad = nil, nil // their memory is of more use to what follows
		if err := c.listDamagedContent(fault == nil); err != nil {
			return nil, h.failed("read", err)
		}
	}
	return report, nil
}

type verifier struct {
	Report
	view     *View
	progress Progress
	expected *tally
	bad      map[uint64]bool // digests of the keys of objects that are damaged or missing
	holed    bool
}

func (c *verifier) readPacks() error {
	v := c.view
	sure := v.tip
	sure.last = max(sure.last, v.announced)
	var reached tip
	var read int64
	total := v.packs.Total()
	for next, err := range readCommits(v.packs, objects.Position{}, sure) {
		if unreadable(err) {
			continue
		}
		if err != nil {
			return err
		}
		if next.sequence <= reached.sequence {
			c.packsDamaged = true
			c.spoiled[next.extent.Pack] = true
			c.problem("%v has a commit out of order at byte %d", next.extent.Pack, next.extent.Offset)
			continue
		}
		c.noteHole(reached, tip{next.sequence - 1, next.after, next.extent.Position})
		if err := c.readCommit(next); err != nil {
			return err
		}
		reached = next.tip()
		read += next.extent.Length
		c.progress.Report("reading packs", read, total)
	}
	if sure.last > max(reached.last, v.tip.last) {
		// An id was announced that neither the packs nor the index has, so any later pack may have lost a commit.
		sure.sequence = reached.sequence + 1
		sure.end.Pack = ^objects.PackID(0)
	}
	c.noteHole(reached, sure)
	return nil
}

// noteHole reports the commits, if any, that should lie between two tips.
func (c *verifier) noteHole(from, to tip) {
	if to.sequence <= from.sequence {
		return
	}
	c.holed, c.packsDamaged = true, true
	for _, id := range c.view.packs.IDs() {
		if from.end.Pack <= id && id <= to.end.Pack {
			c.spoiled[id] = true
		}
	}
	what := "a commit without entries"
	if span := (Span{from.last + 1, to.last}); span.First <= span.Last {
		what = "their copy of " + span.String()
	}
	c.problem("the packs lack %s", what)
}

func (c *verifier) readCommit(next *commit) error {
	for _, object := range next.objects {
		name := c.expected.digest(hashKey(objectTable, object.Hash))
		_, err := c.view.packs.Read(object.Location, object.Hash)
		switch {
		case unreadable(err):
			c.bad[name] = true
		case err != nil:
			return err
		default:
			delete(c.bad, name) // a sound copy heals a damaged one
			c.Objects++
		}
	}
	if err := next.index(c.expected); err != nil {
		return err
	}
	for i := range next.entries {
		e := &next.entries[i]
		if e.Gap == "" {
			c.Entries++
		}
		if key := hashKey(objectTable, e.Hash); e.Kind == entry.File && e.Dropped == "" && !c.expected.has(key) {
			c.bad[c.expected.digest(key)] = true
		}
	}
	return nil
}

func (c *verifier) readIndex() error {
	found := c.expected.twin()
	var read int64
	total := int64(2*c.Entries + len(c.expected.replaceable))
	addKey := func(key, value []byte) (struct{}, error) { return struct{}{}, found.Set(key, value, nil) }
	for _, err := range walk(c.view, []byte{0}, []byte{0xff}, OldestFirst, addKey) {
		if err != nil {
			return fmt.Errorf("its index cannot be read: %s", reason(err))
		}
		read++
		if read%commitLines == 0 {
			c.progress.Report("reading the index", min(read, total), total)
		}
	}
	for table := range found.sums {
		if found.sums[table] != c.expected.sums[table] && !c.holed {
			return fmt.Errorf("its index disagrees with the packs, in table %q", rune(table))
		}
	}
	return nil
}

// listDamagedContent names each version that cannot be read back.
func (c *verifier) listDamagedContent(indexSound bool) error {
	v := c.view
	if !indexSound {
		if _, err := v.salvageInto(vfs.NewMem(), indexDir, c.progress); err != nil {
			return err
		}
	}
	inventory, err := v.Inventory()
	if err != nil {
		return err
	}
	sound := make([]bool, inventory.Len())
	for e, err := range v.Entries(Always, OldestFirst) {
		if err != nil {
			return err
		}
		object, found := inventory.Find(e.State)
		switch {
		case found && !sound[object]:
			at := inventory.location(object)
			_, err := v.packs.Read(at, e.Hash)
			switch {
			case unreadable(err):
				c.spoiled[at.Pack] = true
				c.Problems = append(c.Problems, Problem{e.ID, e.Path, err.Error()})
			case err != nil:
				return err
			default:
				sound[object] = true
			}
		case !found && e.Kind == entry.File && e.Dropped == "":
			c.Problems = append(c.Problems, Problem{e.ID, e.Path, errMissing.Error()})
		}
		c.progress.Report("finding what is affected", int64(e.ID), int64(v.Last()))
	}
	return nil
}
