package changes

import (
	"fmt"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// MarkPrivate returns the facts that keep private versions private through a rewrite,
// which may let go of the closed version that they descend from. The edit is the
// rewrite's own, and is given copies.
func MarkPrivate(view *store.View, edit func(*entry.Entry) (keep bool)) ([]store.FactUpdate, error) {
	g := NewGate(view, nil)
	g.historyOnly = true // A mark is for good, so it must not rest on a disk that happens to be away.
	g.ExpectEveryPath()
	var facts []store.FactUpdate
	for head, err := range view.Heads("/") {
		if err != nil {
			return nil, err
		}
		marks, err := g.marksFor(head.Path, edit)
		if err != nil {
			return nil, fmt.Errorf("find out who could read %s: %w", head.Path, err)
		}
		if len(marks.Entries) > 0 {
			facts = append(facts, store.PrivateMarksOf(head.Path).Put(marks))
		}
	}
	return facts, nil
}

// marksFor marks the first of each run of private versions that are kept.
func (g *Gate) marksFor(path string, edit func(*entry.Entry) (keep bool)) (store.PrivateMarks, error) {
	var marks store.PrivateMarks
	past, err := g.lineageOf(path)
	if err != nil {
		return marks, err
	}
	if err := g.trace(path, past, g.view.Last()); err != nil {
		return marks, err
	}
	if !past.everPrivate {
		return marks, nil
	}
	inRun := false
	for e, err := range g.versions(path, store.Always) {
		if err != nil {
			return marks, err
		}
		edited := e
		if e.Kind != entry.File || e.Size == 0 || !edit(&edited) {
			continue
		}
		private := past.private[prefixOf(e.Hash)]
		if private && !inRun {
			marks.Entries = append(marks.Entries, e.ID)
		}
		inRun = private
	}
	return marks, nil
}
