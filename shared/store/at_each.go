package store

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
)

// AtEach is a quick At for many paths, quickest if they are sorted. Where the answer
// is not an entry that is kept, it gives the zero Entry, and only At can say why.
func (v *View) AtEach(paths []string, point entry.ID) ([]entry.Entry, error) {
	ids := make([]entry.ID, len(paths))
	found := make([]entry.Entry, len(paths))
	err := v.iterate(wholeTable(versionTable), func(keys *pebble.Iterator) error {
		for i, path := range paths {
			ids[i] = newestBy(keys, path, point)
			if err := keys.Error(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return found, err
	}
	if err := v.parseEach(ids, found); err != nil {
		return found, err
	}
	for i := range found {
		if found[i].Gap != "" || v.Vouch(paths[i], ids[i], point) != nil {
			found[i] = entry.Entry{}
		}
	}
	return found, nil
}

// newestBy steps forward through a path's first few versions, which costs far
// less than turning the iterator round, and seeks only in a longer history.
func newestBy(keys *pebble.Iterator, path string, point entry.ID) (id entry.ID) {
	const few = 8
	after := versionKey(path, point+1)
	steps := 0
	for ok := keys.SeekGE(versionKey(path, 0)); ok && bytes.Compare(keys.Key(), after) < 0; ok = keys.Next() {
		steps++
		if steps > few && keys.SeekLT(after) {
			return keyID(keys.Key())
		}
		id = keyID(keys.Key())
	}
	return id
}
