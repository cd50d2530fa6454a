package app

import (
	"fmt"

	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Tags returns every tag, and the newest entry's id.
func (a *App) Tags() ([]history.Tag, entry.ID, error) {
	view, err := a.Read()
	if err != nil {
		return nil, 0, err
	}
	defer view.Close()
	tags, err := history.Tags(view)
	return tags, view.Last(), err
}

// Tag records whatever is not yet recorded, and names the point just after it.
// It moves a tag that exists only if it is told to.
func (a *App) Tag(name string, move bool) (history.Tag, error) {
	return a.changeTag(name, func(writer *store.Writer, old history.Tag, exists bool) (history.Tag, store.FactUpdate, error) {
		if exists && !move {
			err := fmt.Errorf("tag %s already names the point after entry %v", old.Name, old.Point)
			return old, store.FactUpdate{}, hint.With(err, hint.Again("--force"))
		}
		_, err := a.record(writer, scan.Recording{})
		tag := history.Tag{Name: name, Point: writer.Last(), Time: a.Now.UTC()}
		return tag, tag.Put(), err
	})
}

// DeleteTag returns the tag that it has deleted.
func (a *App) DeleteTag(name string) (history.Tag, error) {
	return a.changeTag(name, func(_ *store.Writer, old history.Tag, exists bool) (history.Tag, store.FactUpdate, error) {
		if !exists {
			return old, store.FactUpdate{}, hint.With(fmt.Errorf("no such tag: %s", name), hint.Run("tag"))
		}
		return old, old.Drop(), nil
	})
}

// tagChange decides, under the lease, what becomes of a tag.
type tagChange func(writer *store.Writer, old history.Tag, exists bool) (history.Tag, store.FactUpdate, error)

func (a *App) changeTag(name string, decide tagChange) (history.Tag, error) {
	if err := history.CheckTagName(name); err != nil {
		return history.Tag{}, hint.Usage("%w", err)
	}
	writer, err := a.write()
	if err != nil {
		return history.Tag{}, err
	}
	defer writer.Close()
	old, exists, err := history.FindTag(&writer.View, name)
	if err != nil {
		return history.Tag{}, err
	}
	tag, update, err := decide(writer, old, exists)
	if err != nil {
		return history.Tag{}, err
	}
	_, err = writer.Append(store.Batch{Facts: store.With(update)})
	return tag, err
}
