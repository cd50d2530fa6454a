package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/objects"
	"smartconfig/shared/scope"
)

// pinPatience bounds the tries to catch a busy index standing still. A commit
// takes a sync and a try does not, so a few are always enough.
const pinPatience = 10 * time.Second

// View reads a store as it was at one moment. It is not safe for concurrent
// use, except where a method says so.
type View struct {
	home   Home
	pinned *pinnedFS // nil once a writer has reopened the index
	db     *pebble.DB
	index  pebble.Reader // db, or a batch that lays tail over it
	packs  *objects.Packs
	tail   []*commit
	tip    tip

	rules Rules
	scope *scope.Scope // of rules; nil until needed
}

// Read opens the store for reading. It takes no lock and writes nothing, so it
// works beside a busy, frozen or dead writer, and on a read-only disk.
func (h Home) Read() (*View, error) {
	v := &View{home: h}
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
	if err := v.home.Check(); err != nil {
		return err
	}
	err := v.pin()
	if err == nil {
		err = v.openIndex()
	}
	if err == nil {
		err = v.overlayTail()
	}
	if err != nil {
		v.Close()
		return v.home.damaged(err)
	}
	return nil
}

// pin holds the files of the index and the packs as they were at one moment.
// A pack is written before the index names it and deleted only afterwards, so
// if the index stood still, the packs match it.
func (v *View) pin() error {
	for deadline := time.Now().Add(pinPatience); ; time.Sleep(200 * time.Microsecond) {
		err := v.tryPin()
		if err == nil {
			return nil
		}
		v.Close()
		if !errors.Is(err, errMoved) && !errors.Is(err, fs.ErrNotExist) || time.Now().After(deadline) {
			return err
		}
	}
}

var errMoved = errors.New("its index never stood still")

func (v *View) tryPin() (err error) {
	filesystem := v.home.fs()
	if v.pinned, err = pin(filesystem, v.home.path(indexDir)); err != nil {
		return err
	}
	if v.packs, err = objects.Open(filesystem, v.home.path(objectsDir)); err != nil {
		return err
	}
	if !v.pinned.unchanged() {
		return errMoved
	}
	return nil
}

func (v *View) openIndex() (err error) {
	err = pebble.ErrDBDoesNotExist
	if len(v.pinned.names) > 0 {
		options := pebbleOptions(v.pinned, func(error) {}) // the read that met it fails
		options.ReadOnly = true
		v.db, err = openPebble(v.home.path(indexDir), options)
	}
	if errors.Is(err, pebble.ErrDBDoesNotExist) {
		// The index is made before the first pack, so only a new store has none.
		if len(v.packs.IDs()) > 0 {
			return errors.New("its index is missing")
		}
		v.index = nil
		return nil
	}
	if err != nil {
		return err
	}
	v.index = v.db
	return v.readTip()
}

// readTip also proves that the index has every commit up to its tip. Pebble
// does not notice when a lost log or a shortened manifest leaves a hole.
func (v *View) readTip() error {
	value, err := v.lookup([]byte{tipTable})
	if v.tip = (tip{}); err == nil && value != nil {
		v.tip, err = decodeTip(value)
	}
	if err != nil {
		return err
	}
	var count [1]uint64
	if value, err = v.lookup([]byte{countTable}); err == nil {
		err = decodeNumbers(value, 0, count[:])
	}
	if err == nil && count[0] != v.tip.sequence {
		err = fmt.Errorf("its index has only %d of %d commits", count[0], v.tip.sequence)
	}
	return err
}

func (v *View) overlayTail() (err error) {
	if v.tail, err = readTail(v.packs, v.tip); err != nil || len(v.tail) == 0 {
		return err
	}
	overlay := v.db.NewIndexedBatch()
	v.index = overlay
	for _, c := range v.tail {
		if err := c.index(overlay); err != nil {
			return err
		}
		v.tip = c.tip()
	}
	return nil
}

// Close releases the view.
func (v *View) Close() {
	v.closeIndex()
	if v.packs != nil {
		v.packs.Close()
	}
	v.packs, v.tail, v.tip = nil, nil, tip{}
}

// closeIndex has no error to give: every commit was synced when it was made.
func (v *View) closeIndex() {
	if overlay, ok := v.index.(*pebble.Batch); ok {
		overlay.Close()
	}
	if v.db != nil {
		v.db.Close()
	}
	if v.pinned != nil {
		v.pinned.close()
	}
	v.index, v.db, v.pinned = nil, nil, nil
}

// Home returns the store's directory.
func (v *View) Home() Home { return v.home }

// lookup returns a copy of a key's value, or nil if there is no such key.
func (v *View) lookup(key []byte) ([]byte, error) {
	if v.index == nil {
		return nil, nil
	}
	value, closer, err := v.index.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer closer.Close()
	return append([]byte{}, value...), nil
}

// seeker looks up many keys through one iterator, which is several times
// cheaper than lookup when they are near each other.
type seeker struct{ iter *pebble.Iterator }

func (v *View) seeker(table byte) (seeker, error) {
	if v.index == nil {
		return seeker{}, nil
	}
	iter, err := v.index.NewIter(&pebble.IterOptions{LowerBound: []byte{table}, UpperBound: []byte{table + 1}})
	return seeker{iter}, err
}

// seek returns a key's value, which is valid until the next call.
func (s seeker) seek(key []byte) (value []byte, found bool, err error) {
	if s.iter == nil {
		return nil, false, nil
	}
	if !s.iter.SeekGE(key) || !bytes.Equal(s.iter.Key(), key) {
		return nil, false, s.iter.Error()
	}
	value, err = s.iter.ValueAndErr()
	return value, err == nil, err
}

func (s seeker) close() {
	if s.iter != nil {
		s.iter.Close()
	}
}
