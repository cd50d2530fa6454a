package store

import (
	"smartconfig/shared/objects"
	"smartconfig/shared/reserve"
)

// A writer with UseReserve commits on a full disk. The commit goes to a new pack
// that is made from a spare, if the last one cannot grow. It is then history,
// whether or not the index has it. Pebble needs new files each time it is opened,
// so the writer leaves the index behind, lays its commits over it in memory as a
// reader does, and lets a later writer index them.

// mayLag reports whether the index can be left behind for one more commit.
func (w *Writer) mayLag(c *commit) bool {
	indexed := w.tip.last
	if len(w.tail) > 0 {
		indexed = w.tail[0].last
	}
	// The index must be made before the first pack.
	return w.options.UseReserve && w.tip.sequence > 0 && c.last-indexed < maxTail
}

// leaveIndexBehind opens the index for reading again, if it was being written.
func (w *Writer) leaveIndexBehind() (err error) {
	w.lagging = true
	if w.disk == nil {
		return nil
	}
	w.closeIndex()
	w.disk = nil
	w.logged = 0
	w.pinned, err = pin(w.home.fs(), w.home.path(indexDir))
	if err != nil {
		return err
	}
	return w.openIndex()
}

// secureTail makes durable what the next commit will follow. Only the last
// commit can be in doubt, since its writer did the same before it.
func (w *Writer) secureTail() error {
	if len(w.tail) == 0 || w.tailSecure {
		return nil
	}
	last := w.tail[len(w.tail)-1]
	wasAnnounced := last.after < last.last && last.last <= w.announced
	if wasAnnounced {
		return nil
	}
	return w.spend(func() error { return w.packs.Resync(last.extent) })
}

func (w *Writer) spend(call func() error) error {
	return w.pool.RetryAt(w.home.path(objectsDir), call)
}

// appendToSpare writes a commit again in a new pack, after the disk was too full
// for records. Whatever was written of those counts no more than after a crash.
func (w *Writer) appendToSpare(c *commit, frames []objects.Frame, failed *objects.Batch) error {
	c.objects = nil
	records, err := c.pack(w.packs, objects.Position{Pack: failed.Extent().Pack}, frames)
	if err != nil {
		return err
	}
	path := w.home.fs().PathJoin(w.home.path(objectsDir), records.Extent().Pack.String())
	w.pool.Furnish(path, int64(records.Len()))
	return w.spend(func() error { return w.packs.Append(records) })
}

// layOver adds a commit to what the writer reads, and not to the index.
func (w *Writer) layOver(c *commit) error {
	w.tail = append(w.tail, c)
	w.tailSecure = true
	w.losses = nil
	if w.overlay == nil {
		w.overlay = w.db.NewIndexedBatch()
		w.index = w.overlay
	}
	return c.index(w.overlay)
}

// canContinueAfter reports whether the writer can go on after an error.
func (w *Writer) canContinueAfter(err error) bool { return w.options.UseReserve && reserve.Full(err) }
