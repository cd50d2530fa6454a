package store

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
)

// Restamp caches a stamp with the head of each path, for a caller that knows
// the path to have been in its newest state while it had that stamp.
func (w *Writer) Restamp(paths []string, stamps []entry.Stamp) error {
	if w.broken != nil {
		return w.broken
	}
	heads, err := w.HeadsOf(paths)
	if err != nil {
		return err
	}
	var restamped []Head
	for i, head := range heads {
		if head.ID != 0 && head.Stamp != stamps[i] {
			head.Stamp = stamps[i]
			restamped = append(restamped, head)
		}
	}
	return w.restamp(restamped)
}

// restamp also makes the tail durable, since the caller may go on to announce an
// entry of it. Stamps are only a cache, so a full disk goes without.
func (w *Writer) restamp(heads []Head) error {
	if len(heads)+len(w.tail) == 0 {
		return nil
	}
	err := w.home.checkRoom(int64(256 * len(heads)))
	if w.lagging || errors.Is(err, ErrNoSpace) {
		return nil
	}
	if err != nil {
		return err
	}
	err = w.writeStamps(heads)
	if w.canContinueAfter(err) {
		err = w.leaveIndexBehind()
	}
	return w.breakOn(err)
}

func (w *Writer) writeStamps(heads []Head) error {
	if err := w.openForWriting(); err != nil || len(heads) == 0 {
		return err
	}
	return w.updateIndex(128*len(heads), func(batch *pebble.Batch) error { return setHeads(batch, heads) })
}

func setHeads(batch *pebble.Batch, heads []Head) error {
	for _, head := range heads {
		if err := batch.Set(nameKey(headTable, head.Path), head.encode(), nil); err != nil {
			return err
		}
	}
	return nil
}
