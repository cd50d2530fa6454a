package store

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
	"smartconfig/shared/scope"
)

// pinPatience bounds the tries to catch a busy index standing still. A commit
// takes a sync and a try does not, so a few are always enough.
const pinPatience = 10 * time.Second

// View reads a store as it was at one moment. It is not safe for concurrent
// use, except where a method says so.
type View struct {
	home      Home
	layout    layout
	announced entry.ID
	pinned    *pinnedFS // nil once a writer has reopened the index
	packs     *objects.Packs

	db      *pebble.DB
	tail    []*commit
	overlay *pebble.Batch // lays tail over db
	replay  *freshIndex   // stands in for a db that is damaged
	index   pebble.Reader // whichever of the three serves reads
	tip     tip
	warn    func(error) // nil unless the view may yet fall back on a replay

	rules     Rules
	scope     *scope.Scope // of rules; nil until needed
	inventory *Inventory   // nil until needed
	secrecies *secrecies   // nil until needed
	losses    []Loss       // nil until needed
	// reasons has the messages that annotations give. It is nil until needed.
	reasons map[entry.ID]Text
}

// Read opens the store for reading. It takes no lock and writes nothing, so it
// works beside a busy, frozen or dead writer, and on a read-only disk.
func (h Home) Read() (*View, error) {
	v := &View{home: h, warn: h.Warn}
	if err := v.open(); err != nil {
		return nil, err
	}
	if v.tip.sequence == 0 {
		v.Close()
		return nil, h.missing()
	}
	return v, nil
}

func (v *View) open() error {
	fault := v.home.Check()
	canFallBack := v.warn != nil && errors.Is(fault, ErrDamaged)
	if fault != nil && !canFallBack {
		return fault
	}
	if err := v.pin(); err != nil {
		return err
	}
	if fault == nil {
		fault = v.openIndex()
	}
	if fault != nil {
		if err := v.fallBack(v.index, fault); err != nil {
			v.Close()
			return err
		}
	}
	return nil
}

// pin holds the files of the index and the packs as they were at one moment.
// A pack is written before the index names it and deleted only afterwards, so
// if the index stood still, the packs match it.
func (v *View) pin() error {
	v.announced = v.home.announced() // first, so that it cannot be ahead of the rest
	for deadline := time.Now().Add(pinPatience); ; time.Sleep(200 * time.Microsecond) {
		err := v.tryPin()
		if err == nil {
			return nil
		}
		v.Close()
		raced := errors.Is(err, errMoved) || errors.Is(err, fs.ErrNotExist)
		if !raced || time.Now().After(deadline) {
			return v.home.failed("read", err)
		}
	}
}

var errMoved = errors.New("its index never stood still")

func (v *View) tryPin() (err error) {
	h := v.home
	v.layout, err = h.layout()
	if err != nil {
		return err
	}
	v.pinned, err = pin(h.fs(), h.path(v.layout.dir(indexDir)))
	if err != nil {
		return err
	}
	v.packs, err = objects.Open(h.fs(), h.path(v.layout.dir(objectsDir)))
	if err != nil {
		return err
	}
	still := v.pinned.unchanged()
	after, err := h.layout()
	if err != nil {
		return err
	}
	if !still || !slices.Equal(after.numbered, v.layout.numbered) {
		return errMoved
	}
	return nil
}

// openIndex opens the pinned index, with whatever the packs have beyond it.
func (v *View) openIndex() (err error) {
	if err := v.openPinned(); err != nil {
		return err
	}
	v.tail, err = v.readTail()
	if err != nil || len(v.tail) == 0 {
		return err
	}
	v.overlay = v.db.NewIndexedBatch()
	v.index = v.overlay
	for _, c := range v.tail {
		if err := c.index(v.overlay); err != nil {
			return err
		}
		v.tip = c.tip()
	}
	return nil
}

// openPinned opens the pinned index by itself, unless the store is too new to have one.
func (v *View) openPinned() (err error) {
	v.db, err = v.pinned.open(true)
	if errors.Is(err, pebble.ErrDBDoesNotExist) {
		// The index is made before the first pack, so only a new store has none.
		if len(v.packs.IDs()) > 0 {
			return errors.New("its index is missing")
		}
		return nil
	}
	if err != nil {
		return err
	}
	v.index = v.db
	v.tip, err = v.readTip()
	return err
}

// readTip also proves that the index has every commit up to its tip. Pebble
// does not notice when a lost log or a shortened manifest leaves a hole.
// If only that proof fails, the tip is returned with the error, and a repair uses it.
func (v *View) readTip() (t tip, err error) {
	strict := View{home: v.home, index: v.index}
	value, err := strict.lookup([]byte{tipTable})
	if err != nil {
		return tip{}, err
	}
	if value != nil {
		t, err = decodeTip(value)
		if err != nil {
			return tip{}, err
		}
	}
	value, err = strict.lookup([]byte{countTable})
	if err != nil {
		return t, err
	}
	var count [1]uint64
	if err := decodeNumbers(value, 0, count[:]); err != nil {
		return t, err
	}
	if count[0] != t.sequence {
		return t, fmt.Errorf("its index has only %d of %d commits", count[0], t.sequence)
	}
	return t, nil
}

// fallBack is told that reading from an index failed. It returns nil if the
// view now reads from a replay of the packs instead.
func (v *View) fallBack(failed pebble.Reader, cause error) error {
	if failed != v.index {
		return nil // a read within this one has seen to it
	}
	damage := v.home.damaged(cause)
	warn := v.warn
	v.warn = nil // a view falls back only once
	if warn == nil {
		return damage
	}
	if _, err := v.salvageInto(vfs.NewMem(), indexDir, nil); err != nil {
		return damage
	}
	warn(damage)
	return nil
}

// Close releases the view. It may be called more than once.
func (v *View) Close() {
	v.closeIndex()
	if v.packs != nil {
		v.packs.Close()
	}
	v.packs = nil
	v.tail = nil
	v.tip = tip{}
	v.losses = nil
	v.inventory = nil
	v.reasons = nil
}

// closeIndex has no error to give: every commit was synced when it was made.
func (v *View) closeIndex() {
	if v.overlay != nil {
		v.overlay.Close()
	}
	if v.db != nil {
		v.db.Close()
	}
	if v.replay != nil {
		v.replay.close()
	}
	if v.pinned != nil {
		v.pinned.close()
	}
	v.index, v.overlay, v.db, v.replay, v.pinned = nil, nil, nil, nil, nil
}

// Rewritten reports whether a prune, purge or repair has replaced the store since the view was opened.
func (v *View) Rewritten() (bool, error) {
	now, err := v.home.layout()
	return now.generation != v.layout.generation, v.home.failed("read", err)
}

// Home returns the store's directory.
func (v *View) Home() Home { return v.home }
