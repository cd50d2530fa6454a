package cli

import (
	"cmp"
	"fmt"
	"iter"

	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// largeSet is the number of changes above which a set takes one row.
const largeSet = 8

// setSummary is what has been met of one set, newest first.
type setSummary struct {
	entries []entry.Entry // until there are too many
	changes int
	newest  entry.Entry
	worst   entry.Entry  // the shortest of the most important paths
	what    entry.What   // if all its changes share it
	by      entry.Author // what all its changes share
}

func (g *setSummary) add(e entry.Entry) {
	if g.changes <= largeSet {
		g.entries = append(g.entries, e)
	}
	if e.Origin == entry.PreRestore && g.newest.Origin == entry.Restore {
		return
	}
	if g.changes++; g.changes == 1 {
		g.newest, g.worst, g.what, g.by = e, e, e.What, e.By
	}
	g.by = g.by.Common(e.By)
	if cmp.Or(cmp.Compare(e.Tier, g.worst.Tier), cmp.Compare(len(e.Path), len(g.worst.Path))) < 0 {
		g.worst = e
	}
	if e.What != g.what {
		g.what = "changes"
	}
}

// spelledOut returns an entry for printing, whose What also tells of metadata that changed with its content.
func spelledOut(v *store.View, e entry.Entry) entry.Entry {
	e.What = e.What.And(v.AlsoChanged(e))
	return e
}

// placedRow is a row with the newest entry that it stands for.
type placedRow struct {
	row
	at entry.ID
}

func (g *setSummary) rows(v *store.View) []placedRow {
	label := g.newest
	label.From, label.By = 0, g.by
	if g.by.Packaged() {
		label.By, label.Note = entry.Author{User: g.by.User}, ""
		return []placedRow{{row{
			id: label.Set.String(), when: localTime(label.Time), what: count(g.changes, "change"),
			path: printable.Line(string(g.by.Package)), remarks: remarks(label), tier: g.worst.Tier, oneLine: true,
		}, label.ID}}
	}
	if g.changes > largeSet {
		path := fmt.Sprintf("%s and %d more", displayPath(g.worst.Path, g.worst.Kind), g.changes-1)
		if g.what == entry.FirstSeen {
			path = count(g.changes, "path")
		}
		return []placedRow{{row{
			id: label.Set.String(), when: localTime(label.Time), what: printable.Line(string(g.what)),
			path: path, remarks: remarks(label), tier: g.worst.Tier,
		}, label.ID}}
	}
	rows := make([]placedRow, len(g.entries))
	for i, e := range g.entries {
		rows[i] = placedRow{entryRow(spelledOut(v, e)), e.ID}
	}
	return rows
}

// folded turns entries, newest first, into rows: one for a large set or a package
// run, even if other entries came in between, and none for "did not exist".
func folded(v *store.View, entries iter.Seq2[entry.Entry, error]) iter.Seq2[placedRow, error] {
	return func(yield func(placedRow, error) bool) {
		var waiting []*setSummary
		open := map[entry.SetID]*setSummary{}
		// A set is named by its first entry, so it is complete once ids fall below that.
		release := func(next entry.ID) bool {
			for len(waiting) > 0 && next < entry.ID(waiting[0].newest.Set) {
				for _, r := range waiting[0].rows(v) {
					if !yield(r, nil) {
						return false
					}
				}
				delete(open, waiting[0].newest.Set)
				waiting = waiting[1:]
			}
			return true
		}
		for e, err := range entries {
			if err != nil {
				_ = release(0) && yield(placedRow{}, err)
				return
			}
			if !release(e.ID) {
				return
			}
			if e.What == entry.DidNotExist {
				continue
			}
			if open[e.Set] == nil {
				open[e.Set] = &setSummary{}
				waiting = append(waiting, open[e.Set])
			}
			open[e.Set].add(e)
		}
		release(0)
	}
}

// unfolded gives each entry its row.
func unfolded(v *store.View, entries iter.Seq2[entry.Entry, error]) iter.Seq2[placedRow, error] {
	return func(yield func(placedRow, error) bool) {
		for e, err := range entries {
			if !yield(placedRow{entryRow(spelledOut(v, e)), e.ID}, err) {
				return
			}
		}
	}
}
