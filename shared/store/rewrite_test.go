package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func dropping(ids ...entry.ID) store.Revision {
	return store.Revision{
		Cause: entry.Pruned, Patience: storetest.Patience,
		Edit: func(e *entry.Entry) bool { return !slices.Contains(ids, e.ID) },
	}
}

func revise(h store.Home, revision store.Revision) error {
	v, err := h.Read()
	if err != nil {
		return err
	}
	return store.Rewrite(v, revision)
}

func drop(tb testing.TB, h store.Home, ids ...entry.ID) {
	tb.Helper()
	systest.Must(tb, revise(h, dropping(ids...)))
}

// answer is an entry's id, "-" for none, or "gone".
func answer(tb testing.TB, e entry.Entry, err error) string {
	tb.Helper()
	if errors.Is(err, store.ErrNotKept) {
		return "gone"
	}
	if systest.Must(tb, err); e.ID == 0 {
		return "-"
	}
	return e.ID.String()
}

// answers asks about a path at every point from zero on.
func answers(tb testing.TB, v *store.View, ask func(string, entry.ID) (entry.Entry, error), path string) string {
	tb.Helper()
	var all []string
	for point := range v.Last() + 1 {
		e, err := ask(path, point)
		all = append(all, answer(tb, e, err))
	}
	return strings.Join(all, " ")
}

func listVersions(tb testing.TB, v *store.View, path string, span store.Span, order store.Order) string {
	tb.Helper()
	var all []string
	for id, err := range v.Versions(path, span, order) {
		all = append(all, answer(tb, entry.Entry{ID: id}, err))
	}
	return strings.Join(all, " ")
}

func expect(tb testing.TB, what, got, want string) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func TestGapIsNeverAnsweredWithAnOlderVersion(t *testing.T) {
	h := storetest.Home(t)
	for i := range 4 { // a has the odd ids and b the even, two to a set
		storetest.Record(t, h, file("/etc/a", fmt.Sprint("a", i)), file("/etc/b", fmt.Sprint("b", i)))
	}
	drop(t, h, 5, 2)
	drop(t, h, 3)
	v := storetest.Read(t, h)

	expect(t, "a at", answers(t, v, v.At, "/etc/a"), "- 1 1 gone gone gone gone 7 7")
	expect(t, "b at", answers(t, v, v.At, "/etc/b"), "- - gone gone 4 4 6 6 8")
	expect(t, "a after", answers(t, v, v.After, "/etc/a"), "1 gone gone gone gone gone 7 - -")
	expect(t, "versions", listVersions(t, v, "/etc/a", store.Always, store.NewestFirst), "7 gone 1")
	expect(t, "versions from within", listVersions(t, v, "/etc/a", store.Span{First: 5, Last: 8}, store.OldestFirst), "gone 7")
	expect(t, "kept", fmt.Sprint(collect(t, v.KeptVersions("/etc/a", store.Always, store.OldestFirst))), "[1 7]")
	expect(t, "entries", answers(t, v, func(_ string, id entry.ID) (entry.Entry, error) { return v.Entry(max(id, 1)) }, ""), "1 1 gone gone 4 gone 6 7 8")
	if gaps := collect(t, v.Gaps("/etc/a", store.Always)); len(gaps) != 1 || gaps[0].Span != (store.Span{First: 3, Last: 6}) {
		t.Errorf("gaps: %+v", gaps)
	}
	for set, want := range map[entry.SetID]string{1: "1 gone", 3: "4 gone", 7: "7 8", 8: "", 9: ""} {
		var members []string
		for e, err := range v.Set(set) {
			members = append(members, answer(t, e, err))
		}
		expect(t, set.String(), strings.Join(members, " "), want)
	}
	if cuts := collect(t, store.Cuts.All(v, store.OldestFirst)); len(cuts) != 2 || cuts[0].Entries != 2 || cuts[1].After != 8 {
		t.Errorf("cuts: %+v", cuts)
	}
	storetest.Sound(t, h)
}

func TestDroppedContentReturnsWhenItIsSeenAgain(t *testing.T) {
	h := storetest.Home(t)
	versions(t, h, "/etc/a", 2)
	revision := dropping()
	revision.Edit = func(e *entry.Entry) bool {
		if e.ID == 1 {
			e.Dropped = entry.Pruned
		}
		return true
	}
	systest.Must(t, revise(h, revision))
	read := func() error {
		v := storetest.Read(t, h)
		e, err := v.Entry(1)
		systest.Must(t, err)
		_, err = v.Content(e)
		return err
	}
	if err := read(); !errors.Is(err, store.ErrNotKept) {
		t.Errorf("once dropped: %v", err)
	}
	storetest.Record(t, h, file("/etc/b", "/etc/a version 0\n"))
	systest.Must(t, read())
}

func TestWhatIsRecordedDuringARewriteIsKept(t *testing.T) {
	h := storetest.Home(t)
	stamped := file("/etc/stamped", "x")
	stamped.Stamp = entry.Stamp{Inode: 1, Changed: 2}
	written := slices.Concat(versions(t, h, "/etc/a", 2)[1:], storetest.Record(t, h, stamped))
	revision := dropping(1)
	revision.Progress = func(_ string, done, _ int64) {
		if done == 2 { // the lease is free, and the writer finds the doomed content already stored
			more, err := storetest.TryRecord(h, store.Batch{Facts: store.With(note.Put("meanwhile"))},
				file("/etc/b", "/etc/a version 0\n"), file("/etc/c", "new"))
			systest.Must(t, err)
			written = append(written, more...)
		}
	}
	systest.Must(t, revise(h, revision))
	storetest.Holds(t, h, written)
	storetest.Sound(t, h)
	v := storetest.Read(t, h)
	got, _, _ := note.Get(v)
	if head, _ := v.Head(stamped.Path); len(written) != 4 || got != "meanwhile" || head.Stamp != stamped.Stamp {
		t.Errorf("%d entries, note %q, head %+v", len(written), got, head)
	}
}

func TestRewriteOfAnOutdatedViewChangesNothing(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 3)
	outdated := storetest.Read(t, h)
	drop(t, h, 1)
	if err := store.Rewrite(outdated, dropping(2)); !errors.Is(err, store.ErrOvertaken) {
		t.Errorf("got %v", err)
	}
	storetest.Holds(t, h, written[1:])
}

func TestRewriteIsAllOrNothingAtEveryStep(t *testing.T) {
	for name, room := range map[string]uint64{"with room": 1 << 40, "short of room": 20 << 20} {
		t.Run(name, func(t *testing.T) {
			start := storetest.NewDisk(t.TempDir(), 1)
			written := versions(t, start.Home(), "/etc/a", 3)
			revision := dropping(1, 2)
			revision.ContentBytes = 100 << 20
			atEveryStep(t, start, 7, func(disk *storetest.Disk) error {
				disk.SetRoom(room)
				return revise(disk.Home(), revision)
			}, func(t *testing.T, disk *storetest.Disk, failure error) {
				t.Helper()
				v := storetest.Read(t, disk.Home())
				seen := answers(t, v, v.At, "/etc/a")
				if v.Close(); seen == "- 1 2 3" && failure != nil {
					storetest.Holds(t, disk.Home(), written)
				} else {
					expect(t, "versions", seen, "- gone gone 3")
				}
				storetest.Sound(t, disk.Home())
				next := versions(t, disk.Home(), "/etc/b", 1)
				systest.Must(t, store.Reclaim(disk.Home(), 0, nil))
				disk.CutPower()
				storetest.Holds(t, disk.Home(), append(next, written[2]))
				storetest.Sound(t, disk.Home())
				v = storetest.Read(t, disk.Home())
				if expect(t, "later", answers(t, v, v.At, "/etc/a"), seen+" 3"); v.Unfinished() {
					t.Error("old packs are left")
				}
				v.Close()
			})
		})
	}
}
