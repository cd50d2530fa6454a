package history

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Past is the machine as history has it at one point.
type Past struct {
	view  *store.View
	point entry.ID
	dirs  map[string]Version // each ancestor asked about so far

	lapses *scan.Lapses            // nil until needed
	ahead  map[string]*entry.Entry // from the last Expect
}

// Version is what a path was at a point.
type Version struct {
	// Entry is the one that says so. Where a path is known to have been absent
	// from what is known of its directory, it has only a Path.
	entry.Entry
	// Known is false if history says nothing of the path at that point. Such a
	// path may well have existed.
	Known bool
}

// PastAt returns the machine at a point.
func PastAt(v *store.View, point entry.ID) *Past {
	return &Past{view: v, point: point, dirs: map[string]Version{}}
}

// Path returns what a path was. It fails with store.ErrNotKept if that is pruned.
func (p *Past) Path(path string) (Version, error) {
	own, err := p.own(path)
	if err != nil {
		return Version{}, err
	}
	return p.inItsDirectory(path, own)
}

// Of is Path for one that a scan has just compared, which saves most lookups
// and also knows about paths that have no history yet.
func (p *Past) Of(d *store.Delta) (Version, error) {
	switch {
	case d.Before.ID > p.point, p.view.Vouch(d.Path(), d.Before.ID, p.point) != nil:
		return p.Path(d.Path())
	case d.Before.ID != 0:
		return p.inItsDirectory(d.Path(), Version{d.Before, true})
	default:
		proven := d.Absence != nil && d.Absence.Since <= p.point
		return p.inItsDirectory(d.Path(), Version{entry.Entry{Path: d.Path()}, proven})
	}
}

// Expect looks up together the paths that Of is about to be asked for one by one.
func (p *Past) Expect(deltas []store.Delta) error {
	var paths []string
	for i := range deltas {
		if deltas[i].Before.ID > p.point {
			paths = append(paths, deltas[i].Path())
		}
	}
	return p.ExpectPaths(paths)
}

// ExpectPaths is Expect for the sorted paths that Path is about to be asked for.
func (p *Past) ExpectPaths(paths []string) error {
	found, err := p.view.AtEach(paths, p.point)
	p.ahead = make(map[string]*entry.Entry, len(paths))
	for i := 0; err == nil && i < len(found); i++ {
		p.ahead[paths[i]] = &found[i]
	}
	return err
}

// own returns what the path's own entries say.
func (p *Past) own(path string) (Version, error) {
	if e := p.ahead[path]; e != nil && e.ID != 0 {
		return Version{*e, true}, nil
	}
	e, err := p.view.At(path, p.point)
	if err != nil || e.ID != 0 {
		return Version{e, err == nil}, err
	}
	first, err := p.view.After(path, p.point)
	if err != nil || first.What != entry.DidNotExist || first.AbsentSince > p.point {
		return Version{Entry: entry.Entry{Path: path}}, err
	}
	return Version{first, true}, nil
}

// inItsDirectory makes a path absent if later word says that its directory was
// not one, as when a point falls between the entries of a directory and of its
// files. It also forgets what was known of a path before it left the scope.
func (p *Past) inItsDirectory(path string, own Version) (Version, error) {
	if p.lapses == nil {
		var err error
		if p.lapses, err = scan.LapsesAt(p.view, p.point); err != nil {
			return Version{}, err
		}
	}
	if p.lapses.Outdate(own.Entry) {
		own = Version{Entry: entry.Entry{Path: path}}
	}
	parent, _ := entry.Split(path)
	if parent == "/" || own.Known && own.Kind == entry.Absent {
		return own, nil
	}
	dir, ok := p.dirs[parent]
	if !ok {
		var err error
		if dir, err = p.Path(parent); err != nil && !notKept(err) {
			return Version{}, err
		}
		p.dirs[parent] = dir
	}
	later := !own.Known || dir.ID == 0 || dir.ID > own.ID && dir.ID <= p.point
	if dir.Known && dir.Kind != entry.Dir && later {
		return Version{entry.Entry{Path: path}, true}, nil
	}
	if own.Kind == entry.Dir { // what is in it will be asked about next
		p.dirs[path] = own
	}
	return own, nil
}

// Previous returns the entry that came before e for its path, or the zero Entry.
func Previous(v *store.View, e entry.Entry) (entry.Entry, error) { return v.At(e.Path, e.ID-1) }

// IsChange reports whether an entry says that its path changed, rather than
// what it had been all along.
func IsChange(e entry.Entry) bool {
	return e.What != entry.FirstSeen && e.What != entry.DidNotExist && e.What != entry.Unchanged && e.What != entry.Purge
}
