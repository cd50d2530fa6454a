package changes

import (
	"bytes"
	"cmp"
	"errors"
	"iter"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/store"
)

// Search yields those of some entries that change how often a text occurs in their
// path. It sees only what a diff would show, or it could be used to guess a secret.
func (g *Gate) Search(candidates iter.Seq2[entry.Entry, error], text string) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		// Entries are read in growing runs, since most callers want only the first few.
		const firstRun, longestRun = 32, 1024
		run := firstRun
		var sides []searched // in pairs: before, then after
		for e, err := range candidates {
			var before entry.Entry
			if err == nil && e.What != entry.FirstSeen {
				before, err = history.Previous(g.view, e)
			}
			if err != nil || !before.SameContent(e.State) {
				sides = append(sides, searched{Entry: before, err: err}, searched{Entry: e})
			}
			if len(sides) < run {
				continue
			}
			if !g.yieldMatches(sides, text, yield) {
				return
			}
			sides = sides[:0]
			run = min(2*run, longestRun)
		}
		g.yieldMatches(sides, text, yield)
	}
}

// searched is a version, and how often the text occurs in it.
type searched struct {
	entry.Entry
	object store.Object
	// The two counts are for its being shown as a public file and as a private one.
	public, private int
	err             error
}

// yieldMatches reports whether the search should go on.
func (g *Gate) yieldMatches(sides []searched, text string, yield func(entry.Entry, error) bool) bool {
	if err := g.count(sides, []byte(text)); err != nil {
		yield(entry.Entry{}, err)
		return false
	}
	for i := 0; i < len(sides); i += 2 {
		matches, err := g.countsDiffer(&sides[i], &sides[i+1])
		if err != nil {
			yield(entry.Entry{}, err)
			return false
		}
		if matches && !yield(sides[i+1].Entry, nil) {
			return false
		}
	}
	return true
}

func (g *Gate) countsDiffer(before, after *searched) (bool, error) {
	err := cmp.Or(before.err, after.err)
	if errors.Is(err, store.ErrNotKept) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	asPublic, asPrivate := before.public != after.public, before.private != after.private
	if asPublic == asPrivate {
		return asPublic, nil
	}
	private, err := g.eitherPrivate(before.Entry, after.Entry)
	if private {
		return asPrivate, err
	}
	return asPublic, err
}

func (g *Gate) count(sides []searched, text []byte) error {
	var (
		files  []*searched
		hashes []entry.Hash
	)
	for i := range sides {
		if s := &sides[i]; s.Kind == entry.File {
			files = append(files, s)
			hashes = append(hashes, s.Hash)
		}
	}
	objects, err := g.view.Objects(hashes)
	if err != nil {
		return err
	}
	for i, s := range files {
		s.object = objects[i]
	}
	_ = parallel.Each(sides, func(s *searched) error {
		g.countIn(s, text)
		return nil
	})
	for _, s := range files {
		if s.public == 0 && s.err == nil {
			continue
		}
		secret, err := g.view.Secret(s.Path, s.State)
		if secret || err != nil {
			s.public, s.private, s.err = 0, 0, err
		}
	}
	return nil
}

// countIn is safe for concurrent use.
func (g *Gate) countIn(s *searched, text []byte) {
	if s.Kind != entry.File {
		s.public = bytes.Count([]byte(g.Target(s.State)), text)
		s.private = s.public
		return
	}
	var content []byte
	content, s.err = s.object.ReadFor(s.Entry)
	s.public = bytes.Count(content, text)
	s.private = s.public
	if g.Reveal || s.public == 0 {
		return
	}
	masked, _ := redact.Mask(s.Path, content)
	s.public = bytes.Count(masked, text)
	s.private = bytes.Count(redact.Values(s.Path, masked), text)
}
