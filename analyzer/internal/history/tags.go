package history

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/when"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// Tag is a name for a point.
type Tag struct {
	Name  string    `json:"name"`
	Point entry.ID  `json:"point"`
	Time  time.Time `json:"time"`
}

var tags = store.DeclareFacts(store.FactKind[Tag]{
	Name:     "tag",
	Reach:    store.Replicated,
	Point:    func(t Tag) entry.ID { return t.Point },
	Protects: taggedPoints,
})

func taggedPoints(all iter.Seq2[Tag, error]) ([]entry.ID, error) {
	var points []entry.ID
	for tag, err := range all {
		if err != nil {
			return nil, err
		}
		points = append(points, tag.Point)
	}
	return points, nil
}

// maxTagName keeps a tag to one line of a table.
const maxTagName = 100

// CheckTagName refuses a name that could be taken for another kind of point.
func CheckTagName(name string) error {
	_, isID := ParseID(name)
	_, isSet := ParseSet(name)
	_, timeErr := when.Parse(name, time.Now())
	var fault string
	switch {
	case name == "" || len(name) > maxTagName:
		fault = fmt.Sprintf("it must have from 1 to %d bytes", maxTagName)
	case printable.Line(name) != name || strings.TrimSpace(name) != name || name[0] == '-':
		fault = "it must be visible text, and not start with a dash or a space"
	case isID || isSet:
		fault = "it would be taken for an entry or a set"
	case !errors.Is(timeErr, when.ErrNotATime):
		fault = "it would be taken for a time"
	case name == "boot" || name == "good":
		fault = "that name is kept for boots"
	default:
		return nil
	}
	return fmt.Errorf("%q cannot be a tag: %s", name, fault)
}

// FindTag returns the tag with a name, if there is one.
func FindTag(v *store.View, name string) (Tag, bool, error) { return tags.Keyed(name).Get(v) }

// Put returns the update that stores the tag.
func (t Tag) Put() store.FactUpdate { return tags.Keyed(t.Name).Put(t) }

// Drop returns the update that deletes the tag.
func (t Tag) Drop() store.FactUpdate { return tags.Keyed(t.Name).Drop() }

// Tags returns every tag, newest point first.
func Tags(v *store.View) ([]Tag, error) {
	var all []Tag
	for tag, err := range tags.All(v, store.OldestFirst) {
		if err != nil {
			return nil, err
		}
		all = append(all, tag)
	}
	slices.SortStableFunc(all, func(a, b Tag) int { return cmp.Compare(b.Point, a.Point) })
	return all, nil
}
