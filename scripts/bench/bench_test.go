package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"smartconfig/scripts/demo/scratch"
)

func newTestBench(t *testing.T) *bench {
	t.Helper()
	return &bench{options: options{runs: 2}, ctx: t.Context(), dir: t.TempDir()}
}

func TestVerdictNeedsEveryTargetAndNeverGuessesAtAMissingPeer(t *testing.T) {
	ms := func(n int) quantity { return timeOf(time.Duration(n) * time.Millisecond) }
	both := []target{atMostTimesPeer(2), atMost(ms(100))}
	for name, test := range map[string]struct {
		result result
		want   verdict
	}{
		"on both limits":          {result{ours: ms(100), theirs: ms(50), targets: both}, met},
		"over the ratio":          {result{ours: ms(100), theirs: ms(49), targets: both}, missed},
		"over the limit":          {result{ours: ms(101), theirs: ms(900), targets: both}, missed},
		"no peer":                 {result{ours: ms(1), targets: both}, unknown},
		"no peer, over the limit": {result{ours: ms(101), targets: both}, missed},
		"equal is not under":      {result{ours: ms(5), theirs: ms(5), targets: []target{underPeer}}, missed},
		"no target":               {result{ours: ms(5), theirs: ms(1)}, noTarget},
	} {
		if got := test.result.verdict(); got != test.want {
			t.Errorf("%s: verdict is %q, want %q", name, got, test.want)
		}
	}
}

func TestPercentileIsTheNearestRank(t *testing.T) {
	var samples []time.Duration
	for n := range time.Duration(100) {
		samples = append(samples, 100-n)
	}
	got := []time.Duration{percentile(samples, 50), percentile(samples, 99), percentile(samples[:3], 50), percentile(samples[:1], 99)}
	if want := []time.Duration{50, 99, 99, 100}; !slices.Equal(got, want) {
		t.Errorf("percentiles are %d, want %d", got, want)
	}
}

func TestRaceTakesTurnsAndStopsAtAFailedCheck(t *testing.T) {
	b := newTestBench(t)
	var (
		order   string
		checked error
	)
	entry := func(name string) contender {
		run := func() error { order += name; return nil }
		return contender{name: name, dir: b.dir, run: run, check: func() error { return checked }}
	}
	if _, err := b.race(cold, entry("a"), entry("b")); err != nil || order != "abba" {
		t.Errorf("race ran %q with error %v, want abba", order, err)
	}
	checked = errors.New("did nothing")
	if _, err := b.race(warm, entry("a")); !errors.Is(err, checked) {
		t.Errorf("race returned %v, want the check's error", err)
	}
}

func TestRestoreCheckSeesEachKindOfDifference(t *testing.T) {
	want := scratch.File{Path: "/etc/a", Mode: 0o644, Content: []byte("x")}
	other := scratch.File{Path: "/etc/b", Mode: 0o644, Content: want.Content}
	for name, found := range map[string]scratch.Tree{
		"same":    {want},
		"renamed": {other},
		"extra":   {want, other},
		"content": {{Path: want.Path, Mode: want.Mode, Content: []byte("y")}},
		"mode":    {{Path: want.Path, Mode: 0o755, Content: want.Content}},
		"link":    {{Path: want.Path, Mode: fs.ModeSymlink, Content: want.Content}},
	} {
		s, err := newTestBench(t).newSite(found)
		if err != nil {
			t.Fatal(err)
		}
		if err := checkHolds(s, scratch.Tree{want}); (err == nil) != (name == "same") {
			t.Errorf("%s: checkHolds returned %v", name, err)
		}
	}
}

func TestHistoriesOfBothLengthsGiveTheQuietPathTheSameVersions(t *testing.T) {
	for _, h := range []history{longHistory, longerHistory} {
		versions := 0
		for n := range h.rounds() {
			if h.changesQuietPath(n) {
				versions++
			}
		}
		if err := checkVersions(versions); err != nil {
			t.Errorf("%d changes: %v", h, err)
		}
	}
}

func TestTopUpSteersToTheSizeAskedFor(t *testing.T) {
	dir := t.TempDir()
	for i := range 200 {
		content := fmt.Sprintf("%03d%s", i, strings.Repeat("x", []int{7, 7, 7, 997}[i%4]))
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".conf")), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tree := topUp(findSamples(dir), 50, 35_000)
	if size := tree.Size(); len(tree) != 50 || size < 34_000 || size > 36_000 {
		t.Errorf("got %d files of %d bytes, want 50 of about 35,000", len(tree), size)
	}
}
