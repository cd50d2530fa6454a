package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

const firstPack = "objects/00000001.pack"

// spoil flips the byte at an offset in a file of the store.
func spoil(tb testing.TB, h store.Home, name string, offset int) {
	tb.Helper()
	data := storetest.Files(tb, h)[name]
	data[offset] ^= 0x40
	systest.Must(tb, os.WriteFile(filepath.Join(h.Dir, name), data, 0o600))
}

// spoilContent damages the object with some content, by the hash in its header.
func spoilContent(tb testing.TB, h store.Home, content string) {
	tb.Helper()
	hash := entry.Sum([]byte(content))
	spoil(tb, h, firstPack, bytes.Index(storetest.Files(tb, h)[firstPack], hash[:]))
}

// recordAndSpoil commits readings, and returns the call that damages that commit's record.
func recordAndSpoil(tb testing.TB, h store.Home, batch store.Batch, readings ...entry.Reading) (written []entry.Entry, damage func()) {
	tb.Helper()
	written, err := storetest.TryRecord(h, batch, readings...)
	systest.Must(tb, err)
	end := len(storetest.Files(tb, h)[firstPack])
	return written, func() { spoil(tb, h, firstPack, end-10) }
}

func problems(tb testing.TB, h store.Home) string {
	tb.Helper()
	report, err := store.Verify(h, nil)
	systest.Must(tb, err)
	var lines []string
	for _, p := range report.Problems {
		if lines = append(lines, p.Message); p.Entry != 0 {
			lines[len(lines)-1] = fmt.Sprint(p.Entry, " ", p.Path)
		}
	}
	return strings.Join(lines, "; ")
}

// repair returns what was lost.
func repair(tb testing.TB, h store.Home) string {
	tb.Helper()
	result, err := store.Repair(h, storetest.Patience, nil)
	systest.Must(tb, err)
	storetest.Sound(tb, h)
	var lost []string
	for _, span := range result.LostEntries {
		lost = append(lost, span.String())
	}
	for _, p := range result.LostContent {
		lost = append(lost, fmt.Sprint("content of ", p.Entry))
	}
	if result.LostFacts {
		lost = append(lost, "facts")
	}
	return strings.Join(lost, ", ")
}

func TestBadObjectBlocksOnlyItsVersionAndIsHealedOnSight(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 3)
	spoilContent(t, h, "/etc/a version 1\n")
	if _, err := storetest.Read(t, h).Content(written[1]); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("read the damaged version: %v", err)
	}
	storetest.Holds(t, h, []entry.Entry{written[0], written[2]})
	expect(t, "problems", problems(t, h), "2 /etc/a")

	storetest.Record(t, h, file("/etc/b", "/etc/a version 1\n"))
	storetest.Holds(t, h, written)
	storetest.Sound(t, h)
}

func TestRepairListsLostContentAndKeepsTheOriginal(t *testing.T) {
	h := storetest.Home(t)
	written := versions(t, h, "/etc/a", 2)
	spoilContent(t, h, "/etc/a version 1\n")
	original := storetest.Files(t, h)[firstPack]
	expect(t, "lost", repair(t, h), "content of 2")
	if _, err := storetest.Read(t, h).Content(written[1]); !errors.Is(err, store.ErrNotKept) {
		t.Errorf("read the lost version: %v", err)
	}
	if !bytes.Equal(storetest.Files(t, h)["damaged/1-00000001.pack"], original) {
		t.Error("the damaged pack was not kept")
	}
	storetest.Record(t, h, file("/etc/a", "/etc/a version 1\n")) // a rescan finds no change
	drop(t, h)
	storetest.Holds(t, h, written)
}

func TestRepairTakesEntriesAndFactsFromWhicheverCopySurvives(t *testing.T) {
	for name, want := range map[string]string{"index": "its index is missing", "commit": "the packs lack their copy of entries 3 to 4", "format": "its format file is missing"} {
		t.Run(name, func(t *testing.T) {
			h := storetest.Home(t)
			written := versions(t, h, "/etc/a", 2)
			more, damage := recordAndSpoil(t, h, store.Batch{Facts: store.With(note.Put("kept"))}, file("/etc/b", "b"), file("/etc/c", "c"))
			written = append(append(written, more...), versions(t, h, "/etc/d", 1)...)
			if name == "commit" {
				damage()
			} else {
				systest.Shell(t, h.Dir, "rm -r "+name)
			}
			expect(t, "problems", problems(t, h), want)
			expect(t, "lost", repair(t, h), "")
			storetest.Holds(t, h, written)
			got, _, _ := note.Get(storetest.Read(t, h))
			if next := versions(t, h, "/etc/e", 1)[0]; next.ID != 6 || got != "kept" {
				t.Errorf("the next id is %v, and the note %q", next.ID, got)
			}
		})
	}
}

func TestEntryLostFromBothCopiesLetsNoOlderStatePassForALaterOne(t *testing.T) {
	h := storetest.Home(t)
	storetest.Record(t, h, file("/etc/a", "old"), file("/etc/b", "old"))
	_, damage := recordAndSpoil(t, h, store.Batch{}, file("/etc/a", "new"))
	storetest.Record(t, h, file("/etc/b", "new"))
	damage()
	systest.Shell(t, h.Dir, "rm -r index")
	expect(t, "lost", repair(t, h), "entry 3, facts")

	v := storetest.Read(t, h)
	expect(t, "a at", answers(t, v, v.At, "/etc/a"), "- 1 1 gone gone gone")
	expect(t, "b at", answers(t, v, v.At, "/etc/b"), "- - 2 gone 4 4")
	expect(t, "b after", answers(t, v, v.After, "/etc/b"), "2 2 gone 4 - -")
	expect(t, "b's versions", listVersions(t, v, "/etc/b", store.Always, store.NewestFirst), "4 gone 2")

	losses, err := v.Losses()
	systest.Must(t, err)
	_, err = storetest.TryRecord(h, store.Batch{Facts: store.With(losses[0].Rescanned(v.Last()))})
	systest.Must(t, err)
	v = storetest.Read(t, h)
	expect(t, "a, once a scan has found it so", answers(t, v, v.At, "/etc/a"), "- 1 1 gone gone 1")
}

func TestEntriesMissingFromTheEndAreNoticedAndTheirIdsNotReused(t *testing.T) {
	h := storetest.Home(t)
	versions(t, h, "/etc/a", 2)
	systest.Shell(t, h.Dir, "mkdir ../earlier; cp -a index objects ../earlier")
	versions(t, h, "/etc/b", 2)
	systest.Shell(t, h.Dir, "rm -r index objects; mv ../earlier/* .")
	expect(t, "problems", problems(t, h), "the packs lack their copy of entries 3 to 4; entries 3 to 4 are missing from its end")
	expect(t, "lost", repair(t, h), "entries 3 to 4, facts")
	if next := versions(t, h, "/etc/c", 1)[0]; next.ID <= 4 {
		t.Errorf("id %v was given out again", next.ID)
	}
}

func TestCommitThatACrashToreIsNotMistakenForTheOneThatReplacedIt(t *testing.T) {
	for _, later := range []int{0, 1} {
		h := storetest.Home(t)
		written := versions(t, h, "/etc/a", 1)
		systest.Shell(t, h.Dir, "cp -a index announced ..")
		storetest.Record(t, h, file("/etc/torn", "torn"))
		systest.Shell(t, h.Dir, "rm -r index; mv ../index ../announced .")
		spoilContent(t, h, "torn")
		storetest.Sound(t, h)

		written = append(written, versions(t, h, "/etc/b", 1)...)
		end := len(storetest.Files(t, h)["objects/00000002.pack"])
		written = append(written, versions(t, h, "/etc/c", later)...)
		storetest.Sound(t, h)
		spoil(t, h, "objects/00000002.pack", end-10)
		expect(t, "lost", repair(t, h), "")
		storetest.Holds(t, h, written)
	}
}

func TestIndexOfAnotherStoreIsFoundOut(t *testing.T) {
	h, other := storetest.Home(t), storetest.Home(t)
	written := storetest.Record(t, h, file("/etc/a", "x"))
	storetest.Record(t, other, file("/etc/b", "x"))
	systest.Shell(t, h.Dir, "rm -r index; cp -a "+other.Dir+"/index .")
	if got := problems(t, h); !strings.Contains(got, "its index disagrees with the packs") {
		t.Errorf("problems: %s", got)
	}
	expect(t, "lost", repair(t, h), "")
	storetest.Holds(t, h, written)
}

func TestReaderThatListensReadsOnWithoutItsIndex(t *testing.T) {
	for name, damage := range map[string]func(store.Home){
		"gone": func(h store.Home) { systest.Shell(t, h.Dir, "rm -r index") },
		"bad block, met part of the way through a walk": func(h store.Home) {
			tables, _ := filepath.Glob(h.Dir + "/index/*.sst")
			name, _ := filepath.Rel(h.Dir, tables[0])
			spoil(t, h, name, 20_000)
			_, err := h.Read()
			systest.Must(t, err)
		},
	} {
		h := storetest.Home(t)
		readings := make([]entry.Reading, 600)
		for i := range readings {
			readings[i] = file(fmt.Sprint("/etc/", i), fmt.Sprint(i))
		}
		written := storetest.Record(t, h, readings...)
		damage(h)
		before, warnings := storetest.Files(t, h), 0
		h.Warn = func(error) { warnings++ }
		for _, order := range []store.Order{store.OldestFirst, store.NewestFirst} {
			if got := collect(t, storetest.Read(t, h).Entries(store.Always, order)); len(got) != len(written) {
				t.Errorf("%s: walked %d entries", name, len(got))
			}
		}
		if storetest.Holds(t, h, written); warnings != 3 {
			t.Errorf("%s: %d warnings for three views", name, warnings)
		}
		sameFiles(t, before, storetest.Files(t, h))
	}
}

func TestRepairCanBeInterruptedAtAnyStep(t *testing.T) {
	start := storetest.NewDisk(t.TempDir(), 1)
	written := versions(t, start.Home(), "/etc/a", 2)
	h := start.Home()
	systest.Must(t, h.FS.RemoveAll(h.Dir+"/index"))
	atEveryStep(t, start, 5, func(disk *storetest.Disk) error {
		_, err := store.Repair(disk.Home(), 0, nil)
		return err
	}, func(t *testing.T, disk *storetest.Disk, _ error) {
		t.Helper()
		expect(t, "lost", repair(t, disk.Home()), "")
		storetest.Holds(t, disk.Home(), written)
	})
}
