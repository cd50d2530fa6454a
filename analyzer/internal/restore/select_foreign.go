package restore

import (
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Offer is what something other than history wants of a path. The zero Offer wants nothing.
type Offer struct {
	// Wanted asks for State, which may be absence.
	Wanted bool
	State  entry.State
	// Content must be set unless State is absence. It reads a file's bytes, more
	// than once and from several goroutines.
	Content func() ([]byte, error)
	// Keep, if set instead, lists the path as left on purpose.
	Keep Reason
}

// Foreign selects the whole scope, to be as ask says. It is asked about each
// path that is on the disk, and about those of the sorted paths that are not; it
// must want or keep each of those.
func Foreign(paths []string, ask func(*store.View, *store.Delta) (Offer, error)) Selector {
	return func(op *operation) (*selection, error) {
		return &selection{
			mayBeNew: paths,
			stray:    func(*store.Delta) (goal, error) { return goal{}, nil },
			goal: func(d *store.Delta) (goal, error) {
				offer, err := ask(op.view, d)
				return goal{wanted: offer.Wanted, state: offer.State, supply: offer.Content, keepContent: offer.Keep}, err
			},
		}, nil
	}
}

// gatherNew asks about the paths that no scan lists, as they are not on the disk.
func (p *planner) gatherNew() error {
	var unseen []string
	for _, left := range p.Leftovers {
		unseen = append(unseen, left.Path)
	}
	paths := slices.DeleteFunc(slices.Clone(p.selection.mayBeNew), func(path string) bool {
		return p.decided[path] || entry.WithinAny(path, unseen)
	})
	if len(paths) == 0 {
		return nil
	}
	p.Steps = slices.Grow(p.Steps, len(paths))
	for batch := range slices.Chunk(paths, scan.DefaultLimits.BatchPaths) {
		deltas, err := p.absences(batch)
		if err != nil {
			return err
		}
		for i := range deltas {
			g, err := p.selection.goal(&deltas[i])
			if err != nil {
				return err
			}
			known := len(p.Steps)
			p.pursue(&deltas[i], g)
			if len(p.Steps) > known {
				p.Steps[known].unlisted = true
				p.Steps[known].seen = nil // An absence is found again without reading the disk.
			}
		}
	}
	p.sortSteps()
	return nil
}

// absences returns the deltas of paths that a scan has just not found.
func (op *operation) absences(paths []string) ([]store.Delta, error) {
	readings := make([]entry.Reading, len(paths))
	for i, path := range paths {
		readings[i].Path = path
	}
	deltas, err := op.view.Compare(readings)
	absence := &store.Absence{Since: op.view.Last()}
	for i := range deltas {
		deltas[i].Absence = absence
	}
	return deltas, err
}
