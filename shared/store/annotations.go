package store

import (
	"iter"
	"slices"
	"time"

	"smartconfig/shared/entry"
)

// Annotation is a reason given for entries that were recorded earlier. Entries
// never change, so it is kept beside them, and a view shows the newest
// annotation of an entry as its Message. Earlier ones stay in history.
type Annotation struct {
	// Number counts annotations from 1.
	Number uint64 `json:"number"`
	// Entries are in rising order.
	Entries []Span    `json:"entries"`
	Message Text      `json:"message"`
	User    Text      `json:"user,omitempty"`
	Time    time.Time `json:"time"`
}

// Annotations are numbered by their Number.
var Annotations = DeclareFacts(FactKind[Annotation]{
	Name:  "annotation",
	Reach: Replicated,
	// A pull that has any of the entries needs their reason.
	Point: func(a Annotation) entry.ID {
		if len(a.Entries) == 0 {
			return 0
		}
		return a.Entries[0].First
	},
})

// Annotate durably gives some entries a user's reason.
func (w *Writer) Annotate(ids []entry.ID, message, user string) error {
	newest, _, err := first(Annotations.All(&w.View, NewestFirst))
	if err != nil {
		return err
	}
	a := Annotation{Number: newest.Number + 1, Message: Text(message), User: Text(user), Time: time.Now().UTC()}
	for _, id := range slices.Sorted(slices.Values(ids)) {
		last := len(a.Entries) - 1
		if last >= 0 && id <= a.Entries[last].Last+1 {
			a.Entries[last].Last = id
		} else {
			a.Entries = append(a.Entries, Span{First: id, Last: id})
		}
	}
	_, err = w.Append(Batch{Facts: With(Annotations.Numbered(a.Number).Put(a))})
	w.reasons = nil
	return err
}

// annotate gives an entry the message of its newest annotation, if it has one.
func (v *View) annotate(e *entry.Entry) error {
	if v.reasons == nil {
		reasons, err := v.readReasons()
		if err != nil {
			return err
		}
		v.reasons = reasons
	}
	if message, given := v.reasons[e.ID]; given {
		e.Message = string(message)
	}
	return nil
}

func (v *View) readReasons() (map[entry.ID]Text, error) {
	reasons := map[entry.ID]Text{}
	for a, err := range Annotations.All(v, OldestFirst) {
		if err != nil {
			return nil, err
		}
		for _, span := range a.Entries {
			for id := span.First; id <= min(span.Last, v.Last()); id++ {
				reasons[id] = a.Message
			}
		}
	}
	return reasons, nil
}

// annotated is annotate for each of some entries.
func (v *View) annotated(entries iter.Seq2[entry.Entry, error]) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range entries {
			if err != nil {
				yield(e, err)
				return
			}
			err = v.annotate(&e)
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}
