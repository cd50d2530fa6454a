package store_test

import (
	"iter"
	"slices"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

var (
	note  = store.DeclareFact(store.FactKind[string]{Name: "note", Reach: store.Local})
	notes = store.DeclareFacts(store.FactKind[store.Paths]{Name: "notes", Reach: store.Local})
	// Only the newest bookmark protects its point.
	bookmarks = store.DeclareFacts(store.FactKind[entry.ID]{
		Name:  "bookmark",
		Reach: store.Replicated,
		Protects: func(newestFirst iter.Seq2[entry.ID, error]) ([]entry.ID, error) {
			for point, err := range newestFirst {
				return []entry.ID{point}, err
			}
			return nil, nil
		},
	})
)

func TestKindOfFactMustSayItsReachAndHaveANameOfItsOwn(t *testing.T) {
	for _, kind := range []store.FactKind[string]{
		{Name: "silent"},
		{Name: "note", Reach: store.Local},
		{Name: "a/b", Reach: store.Local},
		{Reach: store.Local},
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%+v was accepted", kind)
				}
			}()
			store.DeclareFact(kind)
		}()
	}
}

func TestProtectedPointsFollowFromTheDeclarations(t *testing.T) {
	h := storetest.Home(t)
	facts := store.With(bookmarks.Numbered(1).Put(7), bookmarks.Numbered(2).Put(5), note.Put("9"))
	_, err := storetest.TryRecord(h, store.Batch{Facts: facts})
	systest.Must(t, err)
	points, err := storetest.Read(t, h).ProtectedPoints()
	if err != nil || !slices.Equal(points, []entry.ID{5}) {
		t.Errorf("got %v, %v", points, err)
	}
}
