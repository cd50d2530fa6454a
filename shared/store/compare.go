package store

import (
	"fmt"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
)

// Delta is a reading set against its path's newest entry. Only Compare makes
// one, and Append takes nothing else, so no content reaches the store without
// having passed the secret rules.
type Delta struct {
	// Before is the path's newest entry; its ID is zero if it has none.
	Before entry.Entry

	// The caller may set these for the entry that Append writes.
	Note entry.Note
	By   entry.Author
	From entry.ID
	Undo bool
	// Absence, for a path without history, proves that it is new.
	Absence *Absence
	// Group, if set, stands in for the batch's Set.
	Group *Group
	// Actors are those who are known to have had a part in the change. They decide which OpenSet it joins.
	Actors []Actor
	// Enclosed says that a directory outside the scope keeps other users from the file.
	Enclosed bool

	reading entry.Reading
	head    Head
	basis   entry.ID // the store's last id at the comparison, plus one
}

// Absence is the knowledge that a path did not exist at a point, nor at any
// later one that history speaks of.
type Absence struct{ Since entry.ID }

// Path returns the path that was read.
func (d *Delta) Path() string { return d.reading.Path }

// After returns the state that was read, as a fingerprint if it is secret.
func (d *Delta) After() entry.State { return d.reading.State }

// Content returns a file's content, unless it is a fingerprint.
func (d *Delta) Content() []byte { return d.reading.Content }

// Unsteady reports whether the path changed while it was being read.
func (d *Delta) Unsteady() bool { return d.reading.Unsteady }

// Changed reports whether the state is one that history does not have yet.
func (d *Delta) Changed() bool {
	return d.Before.Kind != d.reading.Kind || d.Before.Hash != d.reading.Hash || !d.Before.Same(d.reading.State)
}

// NewContent reports whether recording the change would store content that
// the path's newest entry does not have.
func (d *Delta) NewContent() bool {
	if d.reading.Kind != entry.File {
		return false
	}
	return d.Before.Kind != entry.File || d.Before.Hash != d.reading.Hash
}

// Compare applies the secret rules to readings of distinct paths, and sets each
// against its path's newest entry. A File whose content is already stored may
// come without it.
func (v *View) Compare(readings []entry.Reading) ([]Delta, error) {
	deltas := make([]Delta, len(readings))
	paths := make([]string, len(readings))
	for i, reading := range readings {
		if !strings.HasPrefix(reading.Path, "/") || strings.ContainsRune(reading.Path, 0) {
			return nil, fmt.Errorf("%q is not an absolute path", reading.Path)
		}
		deltas[i] = Delta{reading: reading, basis: v.tip.last + 1}
		paths[i] = reading.Path
	}
	heads, err := v.HeadsOf(paths)
	if err != nil {
		return nil, err
	}
	ids := make([]entry.ID, len(heads))
	for i, head := range heads {
		ids[i] = head.ID
	}
	newest, err := v.lookupStored(ids)
	if err != nil {
		return nil, err
	}
	for i := range deltas {
		deltas[i].head = heads[i]
		deltas[i].Before = newest[i]
	}
	if err := v.withholdSecrets(deltas); err != nil {
		return nil, err
	}
	for i := range deltas {
		d := &deltas[i]
		// A secret from a replica has no hash. If it was secret only as a copy of another, nothing
		// would now keep it out, so a file of the same size at its path stays withheld.
		hashlessSecret := MarksSecret(d.Before.State) && d.Before.Hash.Unknown()
		if hashlessSecret && d.reading.Kind == entry.File && d.reading.Size == d.Before.Size {
			d.withhold()
		}
	}
	return deltas, nil
}

func (v *View) withholdSecrets(deltas []Delta) error {
	_, rules, err := v.Rules()
	if err != nil {
		return err
	}
	_ = parallel.Each(deltas, func(d *Delta) error {
		if isSecret(&d.reading, rules) {
			d.withhold()
		}
		return nil
	})
	if err := v.withholdCopiesInBatch(deltas, rules); err != nil {
		return err
	}
	return v.withholdCopiesOfKnown(deltas, rules)
}

// isSecret reports whether a reading is secret by its own path or content, rather than as a copy.
func isSecret(r *entry.Reading, rules *scope.Scope) bool {
	if r.Kind.Regular() && rules.Digest(r.Path) {
		return true
	}
	return r.Kind == entry.File && secret.Holds(r.Path, uint32(r.Mode), r.Content)
}

func (d *Delta) withhold() {
	if d.reading.Withheld == entry.Unreadable {
		return
	}
	d.reading.Kind = entry.Fingerprint
	d.reading.Withheld = entry.Secret
	d.reading.Content = nil
}
