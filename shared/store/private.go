package store

import (
	"encoding/hex"

	"smartconfig/shared/entry"
)

// PrivateMarks lists the versions of one path that are private for a reason which
// the entries may not show. Either a directory outside the scope closed the file, or
// a rewrite let go of the entries that did show it.
type PrivateMarks struct {
	// Entries are in rising order. The later edits of each are private too.
	Entries []entry.ID `json:"entries"`
}

var privateMarks = DeclareFacts(FactKind[PrivateMarks]{
	Name:  "private",
	Reach: Replicated,
	Point: func(marks PrivateMarks) entry.ID {
		if len(marks.Entries) == 0 {
			return 0
		}
		return marks.Entries[0]
	},
})

// PrivateMarksOf names a path's marks. The key is a digest, since a path may hold any bytes.
func PrivateMarksOf(path string) Fact[PrivateMarks] {
	digest := entry.Sum([]byte(path))
	return privateMarks.Keyed(hex.EncodeToString(digest[:16]))
}

// markEnclosed marks the entry of an enclosed file, unless its path has a mark.
// So a file that is rewritten for ever adds only one fact.
func (v *View) markEnclosed(c *commit, d *Delta) error {
	if !d.Enclosed {
		return nil
	}
	fact := PrivateMarksOf(d.Path())
	_, marked, err := fact.Get(v)
	if marked || err != nil {
		return err
	}
	c.facts = append(c.facts, fact.Put(PrivateMarks{Entries: []entry.ID{c.last}}))
	return nil
}
