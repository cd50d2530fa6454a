package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// Change is how one path came to differ. It shares its entries with the diagnosis's other changes.
type Change struct {
	// Before is not Known if history does not say what the path was.
	Before *history.Version
	// After is the entry that made the change. For one that is only on the disk
	// it has no ID, and its Time is the inode's, where there still is one.
	After *entry.Entry
	// Content is that of a file which is only on the disk, if it differs from the newest entry's.
	Content []byte
}

// Recorded reports whether history has the change.
func (c *Change) Recorded() bool { return c.After.ID != 0 }

// What says in a few words what happened.
func (c *Change) What() entry.What {
	if !c.Before.Known {
		return c.After.What
	}
	return entry.Describe(c.Before.State, c.After.State)
}

// Also says how metadata changed together with content, which What leaves out.
func (c *Change) Also() entry.What {
	if !c.Before.Known {
		return ""
	}
	return entry.AlsoChanged(c.Before.State, c.After.State)
}

// sameAs reports whether two changes take one path between the same two states.
func (c *Change) sameAs(other *Change) bool {
	return c.After.Path == other.After.Path && c.Before.Same(other.Before.State) && c.After.Same(other.After.State)
}

// order is greater for a later change.
func (c *Change) order() entry.ID { return cmp.Or(c.After.ID, math.MaxInt64) }

// compareDisk finds what has not been recorded. Stamps are trusted only on the
// running machine: elsewhere a crash or a copy may have parted them from the content.
func (x *examination) compareDisk() error {
	_, rules, err := x.View.Rules()
	if err != nil {
		return err
	}
	survey, err := scan.New(x.machine).Survey(x.View, scan.Request{TrustStamps: x.machine.Root.Live()})
	if err != nil {
		return err
	}
	var unhashed []string
	err = survey.Each(x.View, func(d *store.Delta) error {
		if d.Before.Same(d.After()) {
			if d.Before.ComparesBySize(d.After()) {
				unhashed = append(unhashed, d.Path())
			}
			return nil
		}
		if d.After().Withheld == entry.Unreadable {
			x.Unseen = append(x.Unseen, scan.Trouble{Path: d.Path(), Err: &fs.PathError{Op: "read", Path: d.Path(), Err: fs.ErrPermission}})
			return nil
		}
		change := Change{
			Before: x.pool.version(history.Version{Entry: d.Before, Known: d.Before.ID != 0 || d.Absence != nil}),
			After:  &entry.Entry{Path: d.Path(), State: d.After(), What: entry.FirstSeen, Tier: uint8(rules.Tier(d.Path()))},
		}
		// After a sweeping chmod, keeping every file's content would be keeping all of /etc.
		if !d.Before.SameContent(d.After()) {
			change.Content = d.Content()
		}
		x.unrecorded = append(x.unrecorded, change)
		return nil
	})
	x.noteUnhashed(unhashed)
	x.dateUnrecorded(rules)
	x.noteUnseen(survey)
	return err
}

// dateUnrecorded gives each unrecorded change the time at which its inode last changed.
func (x *examination) dateUnrecorded(rules *scope.Scope) {
	cursor := scan.Cursor(x.machine.Root, rules)
	defer cursor.Close()
	for i := range x.unrecorded {
		after := x.unrecorded[i].After
		if _, info, _ := cursor.Stat(after.Path); info.Exists() {
			after.Time = info.Stamp.ChangeTime()
		}
	}
}

func (x *examination) noteUnseen(survey *scan.Survey) {
	for _, point := range survey.Away {
		x.Unseen = append(x.Unseen, scan.Trouble{Path: point, Err: errors.New(point + " is not mounted")})
	}
	for _, trouble := range survey.Troubles {
		if !errors.Is(trouble.Err, sysroot.ErrForeign) {
			x.Unseen = append(x.Unseen, trouble)
		}
	}
}

// noteUnhashed keeps fingerprints that came from a replica, and so have no hash,
// from passing for unchanged because their size is. It names the first.
func (x *examination) noteUnhashed(paths []string) {
	if len(paths) == 0 {
		return
	}
	which := paths[0]
	if len(paths) > 1 {
		which += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	x.Unseen = append(x.Unseen, scan.Trouble{Path: paths[0], Err: errors.New(which + ": a replica has no hashes of fingerprint-only files")})
}

// listChanges sums up, by path, all that happened after Since. A path that has
// come back to what it was is left out. The cost grows with the number of paths,
// not of entries.
func (x *examination) listChanges() error {
	changes := slices.Clone(x.unrecorded)
	onDisk := map[string]bool{}
	for _, change := range changes {
		onDisk[change.After.Path] = true
	}
	var ids []entry.ID
	for _, head := range x.heads {
		if head.ID > x.Since && !onDisk[head.Path] {
			ids = append(ids, head.ID)
		}
	}
	unknown := new(history.Version)
	for e, err := range history.Entries(x.View, ids) {
		if err != nil {
			return err
		}
		changes = append(changes, Change{Before: unknown, After: x.pool.entry(e)})
	}
	if err := x.setBackToSince(changes); err != nil {
		return err
	}
	var unhashed []string
	for _, change := range changes {
		if !change.Before.Known || !change.Before.Same(change.After.State) {
			x.Changes = append(x.Changes, x.withItsAuthor(change))
		} else if change.Before.ComparesBySize(change.After.State) {
			unhashed = append(unhashed, change.After.Path)
		}
	}
	x.noteUnhashed(unhashed)
	slices.SortStableFunc(x.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.After.Tier, b.After.Tier), cmp.Compare(b.order(), a.order()))
	})
	return nil
}

// setBackToSince makes each change start from what its path was at Since, where history knows that.
func (x *examination) setBackToSince(changes []Change) error {
	const runLength = 512
	past := history.PastAt(x.View, x.Since)
	for run := range slices.Chunk(changes, runLength) {
		paths := make([]string, len(run))
		for i := range run {
			paths[i] = run[i].After.Path
		}
		if err := past.ExpectPaths(paths); err != nil {
			return err
		}
		for i, path := range paths {
			then, err := past.Path(path)
			if unlessNotKept(err) != nil {
				return err
			}
			if then.Known {
				run[i].Before = x.pool.version(then)
			}
		}
	}
	return nil
}

// withItsAuthor labels a net change with the entry that did the most, rather than
// with a later one that only repeated it, or that set the mode of new content.
func (x *examination) withItsAuthor(c Change) Change {
	const most = 16
	present := c.After.State
	rewritten := !c.Before.SameContent(present)
	for range most {
		if !c.Recorded() || c.After.What == entry.Changed || c.After.What == entry.Created {
			break
		}
		earlier, err := history.Previous(x.View, *c.After)
		if err != nil || earlier.ID <= x.Since {
			break
		}
		hadNewContent := rewritten && earlier.SameContent(present)
		if !earlier.Same(present) && !hadNewContent {
			break
		}
		earlier.State = present
		c.After = &earlier
	}
	return c
}
