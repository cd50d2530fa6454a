package record_test

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"smartconfig/recorder/internal/record"
	"smartconfig/recorder/internal/recordtest"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

func lease(s *recordtest.Site) *store.Writer {
	s.Helper()
	w, err := s.Home.Lease(store.LeaseOptions{Patience: time.Minute})
	systest.Must(s, err)
	s.Cleanup(w.Close)
	return w
}

// snapshot records a path as sc would.
func snapshot(s *recordtest.Site, w *store.Writer, path string) {
	s.Helper()
	m, err := machine.Open(s.Root, s.Home.Dir)
	systest.Must(s, err)
	defer m.Close()
	_, err = scan.New(m).Record(w, scan.Recording{Targets: scan.Named([]string{path}), Origin: entry.Manual})
	systest.Must(s, err)
}

func last(s *recordtest.Site) entry.ID {
	v, err := s.Home.Read()
	if err != nil {
		return 0
	}
	defer v.Close()
	return v.Last()
}

func TestChangesWhileStoppedAreOneNotedSet(t *testing.T) {
	s := newSite(t, "echo one >etc/a; echo one >etc/b")
	start(s).Stop()
	for _, e := range s.History(0) {
		if e.What != entry.FirstSeen || e.Note != "" || e.Origin != entry.Auto {
			t.Errorf("the first baseline has %+v", e)
		}
	}
	s.Shell("echo two >etc/a; rm etc/b; echo new >etc/c")
	p := start(s, func(c *record.Config) { c.Scan.BatchPaths = 1 })
	entries := s.ExpectNow("/etc/a changed (while not watching)", "/etc/b deleted (while not watching)",
		"/etc/c did not exist (while not watching)", "/etc/c created (while not watching)")
	for _, e := range entries {
		if e.Set != entry.SetID(entries[0].ID) {
			t.Errorf("%s is in set %v", e.Path, e.Set)
		}
	}
	p.AwaitLog("baseline: 2 files, 0 links, 1 directory; 0 first seen, 3 changed")
}

func TestPeriodicRescanFindsAWriteThroughAHardLink(t *testing.T) {
	s := newSite(t, "echo one >etc/a; ln etc/a other-name; echo one >by-hand")
	start(s, func(c *record.Config) { c.RescanEvery = 100 * time.Millisecond })
	w := lease(s)
	snapshot(s, w, "/by-hand")
	s.Shell("echo two >other-name; echo two >by-hand")
	w.Close()
	s.Expect("/by-hand first seen", "/etc/a changed (found by rescan)")
}

func TestCloseChangesShareASetUnlessAnotherWriterCameBetween(t *testing.T) {
	s := newSite(t, "touch etc/a etc/b etc/c by-hand")
	start(s, func(c *record.Config) { c.SetGap = never })
	edit := func(path string) entry.SetID {
		s.Save(path, "edited")
		return s.AwaitContent(path, "edited").Set
	}
	a, b := edit("/etc/a"), edit("/etc/b")
	w := lease(s)
	snapshot(s, w, "/by-hand")
	w.Close()
	if c := edit("/etc/c"); a != b || c == b {
		t.Errorf("sets %v, %v, %v; want the first two alone to be one", a, b, c)
	}
}

func TestChangesFarApartAreSeparateSets(t *testing.T) {
	s := newSite(t, "touch etc/a")
	start(s, func(c *record.Config) { c.SetGap = c.Settle.Quick })
	for _, content := range []string{"one", "two"} {
		s.Save("/etc/a", content)
		if e := s.AwaitContent("/etc/a", content); e.Set != entry.SetID(e.ID) {
			t.Errorf("entry %v joined %v", e.ID, e.Set)
		}
	}
}

func TestEditAfterTheClockStepsBackIsStillTheNewest(t *testing.T) {
	s := newSite(t, "touch etc/a")
	start(s, func(c *record.Config) { c.SetGap = c.Settle.Quick })
	s.Save("/etc/a", "earlier")
	earlier := s.AwaitContent("/etc/a", "earlier")
	s.Save(clockOffset, "-1h")
	s.Save("/etc/a", "later")
	later := s.AwaitContent("/etc/a", "later")
	if later.ID != earlier.ID+1 || later.Set == earlier.Set || earlier.Time.Sub(later.Time) < 50*time.Minute {
		t.Errorf("recorded %+v after %+v", later, earlier)
	}
	v, err := s.Home.Read()
	systest.Must(t, err)
	defer v.Close()
	if step, found, err := store.ClockSteps.Numbered(uint64(later.ID)).Get(v); !found || !step.From.Equal(earlier.Time) {
		t.Errorf("the step is noted as %+v, %v", step, err)
	}
}

func TestWhatAnotherWriterRecordsIsNotRecordedAgain(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	p := start(s, func(c *record.Config) { c.Linger, c.LeasePatience = never, 10*time.Millisecond })
	w := lease(s) // a lingering recorder gives way
	s.Save("/etc/a", "passing")
	s.AwaitCondition(health.StoreError, true)
	s.Save("/etc/a", "restored")
	snapshot(s, w, "/etc/a")
	w.Close()
	if e := s.Expect("/etc/a changed")[0]; e.Origin != entry.Manual {
		t.Errorf("origin %q", e.Origin)
	}
	p.ExpectLogged("the store is busy", 1)
}

func TestOpenReaderDoesNotHoldUpRecording(t *testing.T) {
	s := newSite(t, "echo one >etc/a")
	start(s, func(c *record.Config) { c.Linger = 0 })
	v, err := s.Home.Read()
	systest.Must(t, err)
	defer v.Close()
	for i := range 18 { // enough openings for a compaction
		s.Save("/etc/a", strconv.Itoa(i))
		s.AwaitContent("/etc/a", strconv.Itoa(i))
	}
	e, err := v.At("/etc/a", store.Always.Last)
	systest.Must(t, err)
	if content, err := v.Content(e); err != nil || string(content) != "one\n" {
		t.Errorf("the old view has %q, %v", content, err)
	}
}

func TestLongBaselineGivesWayToAWriterAndToAnEdit(t *testing.T) {
	s := newSite(t, "")
	paths := s.Fill("/etc", 20_000, "")
	p := s.Launch(command(s, func(c *record.Config) { c.Scan.BatchPaths = 50 }))
	systest.Eventually(t, "the baseline has begun", func() bool { return last(s) > 0 })
	w := lease(s)
	if _, done, err := scan.Baseline(&w.View); done || err != nil {
		t.Fatalf("the writer had to wait for the whole baseline (%v)", err)
	}
	reached, unreached := paths[0], paths[len(paths)-1]
	s.Save(reached, "edited")
	s.Save(unreached, "edited")
	w.Close()

	p.AwaitBaseline()
	edit, first := s.AwaitContent(reached, "edited"), s.AwaitContent(unreached, "edited")
	if edit.What != entry.Changed || edit.Note != "" || edit.Set == 1 || first.What != entry.FirstSeen {
		t.Errorf("the edits are %q, in %v", recordtest.Describe([]entry.Entry{edit, first}), edit.Set)
	}
	if other, _ := s.Newest(paths[len(paths)-2]); other.ID < edit.ID {
		t.Errorf("the edit, entry %v, waited for the baseline to reach entry %v", edit.ID, other.ID)
	}
}

func TestKilledScanLosesNothingAnnouncedAndRepeatsNothing(t *testing.T) {
	const files, kills = 1500, 5
	s := newSite(t, "")
	random, announcement := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`(?m)^<\d>(\d+) (\S+) changed`)
	everyLine := func(c *record.Config) { c.Scan.BatchPaths, c.Journal.Burst = 20, files }
	var log strings.Builder
	for _, content := range []string{"baseline", "edited while down"} {
		s.Fill("/etc", files, content)
		before := last(s)
		for i := range kills {
			moment := before + entry.ID((i*files+random.IntN(files))/kills)
			p := s.Launch(command(s, everyLine))
			systest.Eventually(t, "the scan has got far enough", func() bool { return last(s) > moment })
			p.Kill()
			log.WriteString(p.Log())
		}
		start(s).Stop()
	}

	history, counts := s.History(0), map[entry.What]int{}
	for _, e := range history {
		counts[e.What]++
	}
	if paths := files + files/100 + 1; len(counts) != 2 || counts[entry.FirstSeen] != paths || counts[entry.Changed] != files {
		t.Errorf("history has %v, for %d paths of which %d changed", counts, paths, files)
	}
	announced := announcement.FindAllStringSubmatch(log.String(), -1)
	for _, match := range announced {
		if id, _ := strconv.Atoi(match[1]); id > len(history) || history[id-1].Path != match[2] {
			t.Errorf("%q was announced, and is not in history", match[0])
		}
	}
	if len(announced) == 0 {
		t.Error("nothing was announced")
	}
}

func TestStopRecordsWhatHasNotSettledOrEvenBeenRead(t *testing.T) {
	s := newSite(t, login+"echo one >etc/a; echo one >etc/b")
	p := start(s, neverSettles, noRescans)
	s.Save("/etc/a", "two")
	p.Frozen(func() {
		s.Shell("rm etc/b; mkdir etc/d; echo new >etc/d/f; echo two >>home/u/.ssh/authorized_keys")
		p.Signal(syscall.SIGTERM)
	})
	p.Stop()
	s.ExpectNow("/etc/a changed", "/etc/b deleted", "/etc/d did not exist", "/etc/d created",
		"/etc/d/f did not exist", "/etc/d/f created", authorizedKeys+" changed")
}
