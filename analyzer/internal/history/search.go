package history

import (
	"bytes"
	"cmp"
	"iter"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/store"
)

// search yields those of some entries that change how often a query's text occurs.
// It reads them in growing runs: most callers want only the first few.
func (q Query) search(v *store.View, candidates iter.Seq2[entry.Entry, error]) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		var sides []side // in pairs: before, then after
		flush := func() bool {
			err := q.count(v, sides)
			for i := 0; err == nil && i < len(sides); i += 2 {
				before, after := &sides[i], &sides[i+1]
				if err = cmp.Or(before.err, after.err); notKept(err) {
					err = nil
				} else if err == nil && before.count != after.count && !yield(after.Entry, nil) {
					return false
				}
			}
			if sides = sides[:0]; err != nil {
				yield(entry.Entry{}, err)
			}
			return err == nil
		}
		run := 32
		for e, err := range candidates {
			var before entry.Entry
			if err == nil && e.What != entry.FirstSeen {
				before, err = Previous(v, e)
			}
			if err != nil || !before.SameContent(e.State) {
				sides = append(sides, side{Entry: before, err: err}, side{Entry: e})
			}
			if len(sides) == run {
				if run = min(2*run, 1024); !flush() {
					return
				}
			}
		}
		flush()
	}
}

// side is a version, and how often the text occurs in it.
type side struct {
	entry.Entry
	object store.Object
	count  int
	err    error
}

// count sees only what a diff would show, or a search could be used to guess a secret.
func (q Query) count(v *store.View, sides []side) error {
	var (
		files  []*side
		hashes []entry.Hash
	)
	for i := range sides {
		if s := &sides[i]; s.Kind == entry.File {
			files, hashes = append(files, s), append(hashes, s.Hash)
		}
	}
	objects, err := v.Objects(hashes)
	for i, s := range files {
		s.object = objects[i]
	}
	if err != nil {
		return err
	}
	text := []byte(q.Search)
	_ = parallel.Each(sides, func(s *side) error {
		content := []byte(s.Target)
		if s.Kind == entry.File {
			content, s.err = s.object.ReadFor(s.Entry)
		}
		if !q.Reveal && bytes.Contains(content, text) {
			content, _ = redact.Mask(s.Path, content)
		}
		s.count = bytes.Count(content, text)
		return nil
	})
	for _, s := range files {
		if s.count == 0 && s.err == nil {
			continue
		}
		if secret, err := v.Secret(s.Path, s.State); secret || err != nil {
			s.count, s.err = 0, err
		}
	}
	return nil
}
