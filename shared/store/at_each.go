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
	err := v.iterate(func() (lower, upper []byte) { return []byte{versionTable}, []byte{versionTable + 1} }, func(keys *pebble.Iterator) error {
		for i, path := range paths {
			if ids[i] = newestBy(keys, path, point); keys.Error() != nil {
				return keys.Error()
			}
		}
		return nil
	})
	found := make([]entry.Entry, len(paths))
	if err == nil {
		err = v.parseEach(ids, found)
	}
	for i := 0; err == nil && i < len(found); i++ {
		if found[i].Gap != "" || v.Vouch(paths[i], ids[i], point) != nil {
			found[i] = entry.Entry{}
		}
	}
	return found, err
}

// newestBy steps forward through a path's first few versions, which costs far
// less than turning the iterator round, and seeks only in a longer history.
func newestBy(keys *pebble.Iterator, path string, point entry.ID) (id entry.ID) {
	const few = 8
	after := versionKey(path, point+1)
	for ok, steps := keys.SeekGE(versionKey(path, 0)), 0; ok && bytes.Compare(keys.Key(), after) < 0; ok = keys.Next() {
		if steps++; steps > few && keys.SeekLT(after) {
			return keyID(keys.Key())
		}
		id = keyID(keys.Key())
	}
	return id
}
