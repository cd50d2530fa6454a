package history_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

func newWriter(t *testing.T) *store.Writer {
	t.Helper()
	w, err := store.Home{Dir: t.TempDir()}.Lease(store.LeaseOptions{})
	systest.Must(t, err)
	t.Cleanup(w.Close)
	return w
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse(time.DateTime, text)
	systest.Must(t, err)
	return moment
}

func file(path, content string) entry.Reading {
	state := entry.State{Kind: entry.File, Hash: entry.Sum([]byte(content)), Size: int64(len(content))}
	state.Mode = 0o644
	return entry.Reading{Path: path, State: state, Content: []byte(content)}
}

func add(t *testing.T, w *store.Writer, when time.Time, readings ...entry.Reading) {
	t.Helper()
	deltas, err := w.Compare(readings)
	systest.Must(t, err)
	_, err = w.Append(store.Batch{Deltas: deltas, Time: when})
	systest.Must(t, err)
}

func TestTimeResolvesToTheLastEntryMadeByThen(t *testing.T) {
	const now = "2027-01-07 15:00:00"
	steady := []string{"2027-01-05 09:00:00", "2027-01-06 14:30:05", "2027-01-06 14:31:00", "2027-01-07 14:00:00"}
	hourBack := []string{"2027-01-07 13:00:00", "2027-01-07 14:50:00", "2027-01-07 13:55:00", "2027-01-07 14:10:00"}
	deadBattery := []string{"2027-01-04 10:00:00", "2027-01-05 10:00:00", "1970-01-01 00:00:09", "2027-01-07 10:00:00"}
	onceInTheFuture := []string{"2027-01-04 10:00:00", "2099-01-01 00:00:00", "2027-01-06 10:00:00", "2027-01-07 10:00:00"}
	for _, c := range []struct {
		times []string
		point string
		edge  history.Edge
		want  entry.ID
	}{
		{steady, "2027-01-06 14:30", history.At, 1},
		{steady, "2027-01-06 14:30:05", history.At, 2},
		{steady, "2027-01-06 14:30:05", history.Before, 1},
		{steady, "yesterday", history.At, 1},
		{steady, "yesterday", history.Through, 3},
		{steady, "2h", history.At, 3},
		{steady, "now", history.At, 4},
		{hourBack, "14:55", history.At, 4},
		{hourBack, "14:00", history.At, 3},
		{hourBack, "13:30", history.At, 1},
		{deadBattery, "2027-01-04 20:00", history.At, 1},
		{deadBattery, "2027-01-06 20:00", history.At, 3},
		{onceInTheFuture, "2027-01-06 20:00", history.At, 3},
		{onceInTheFuture, "2027-01-05 20:00", history.At, 1},
	} {
		w := newWriter(t)
		for i, text := range c.times {
			add(t, w, at(t, text).Add(300*time.Millisecond), file("/etc/f", fmt.Sprint(i)))
		}
		if got, err := history.Resolve(&w.View, c.point, c.edge, at(t, now)); got != c.want || err != nil {
			t.Errorf("%q in %q: got %v, %v; want %v", c.point, c.times, got, err, c.want)
		}
	}
}

func TestPointThatNamesNothingIsRefused(t *testing.T) {
	w := newWriter(t)
	add(t, w, at(t, "2027-01-05 09:00:00"), file("/etc/f", "x"), file("/etc/g", "x"))
	for point, want := range map[string]string{
		"2027-01-01": "is before the history begins, at 2027-01-05 09:00:00",
		"0":          "no such entry", "3": "no such entry", "s2": "entry 2 is in s1",
		"nonsense": "is not an entry, a tag or a time", "03/04/2027": "03/04/2027",
	} {
		if _, err := history.Resolve(&w.View, point, history.At, at(t, "2027-06-01 00:00:00")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", point, err, want)
		}
	}
}

func TestTagNameCannotBeAnotherKindOfPoint(t *testing.T) {
	for _, name := range []string{"", "12", "s12", "2h", "friday", "03/04/2027", "good", "boot", "a\nb", "-x", " x", "\xff"} {
		if history.CheckTagName(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	for _, name := range []string{"before-upgrade", "v1.2", "état stable"} {
		if err := history.CheckTagName(name); err != nil {
			t.Error(err)
		}
	}
}

func ids(t *testing.T, v *store.View, q history.Query) (found []entry.ID) {
	t.Helper()
	for e, err := range history.Log(v, q) {
		systest.Must(t, err)
		found = append(found, e.ID)
	}
	return found
}

func TestLogOfPathsIsTheWholeLogFiltered(t *testing.T) {
	w := newWriter(t)
	paths := []string{"/etc/a", "/etc/a.b", "/etc/a/x", "/etc/a/y/z", "/etc/ab"}
	for round := range 150 {
		add(t, w, time.Time{}, file(paths[round*round%5], fmt.Sprint(round)), file(paths[2+round%2], fmt.Sprint(round)))
	}
	for _, span := range []store.Span{store.Always, {First: 40, Last: 250}} {
		var want []entry.ID
		for e, err := range w.Entries(span, store.NewestFirst) {
			if systest.Must(t, err); e.Path == "/etc/a" || strings.HasPrefix(e.Path, "/etc/a/") {
				want = append(want, e.ID)
			}
		}
		if got := ids(t, &w.View, history.Query{Paths: []string{"/etc/a", "/etc/a/x"}, Span: span}); !slices.Equal(got, want) || len(want) < 100 {
			t.Errorf("span %v:\n got %v\nwant %v", span, got, want)
		}
	}
	if err := history.CheckRecorded(&w.View, "/etc/b"); !errors.Is(err, history.ErrNoHistory) || history.CheckRecorded(&w.View, "/etc") != nil {
		t.Errorf("got %v", err)
	}
}

func TestManyPathsAtOnceAreAsEachAlone(t *testing.T) {
	w := newWriter(t)
	paths := []string{"/etc/a", "/etc/a.b", "/etc/a/x", "/etc/never", "/etc/z"}
	for round := range 40 {
		add(t, w, time.Time{}, file(paths[[]int{0, 0, 2, 0, 4, 1}[round%6]], fmt.Sprint(round)))
	}
	for point := range w.Last() + 1 {
		together, err := w.AtEach(paths, point)
		systest.Must(t, err)
		for i, path := range paths {
			if alone, err := w.At(path, point); alone.ID != together[i].ID || err != nil {
				t.Errorf("%s at %v: got %v, want %v, %v", path, point, together[i].ID, alone.ID, err)
			}
		}
	}
}

func TestFileIsAbsentOnceItsDirectoryIsKnownToBe(t *testing.T) {
	w := newWriter(t)
	add(t, w, time.Time{}, entry.Reading{Path: "/etc/d", State: entry.State{Kind: entry.Dir}}, file("/etc/d/f", "x"))
	add(t, w, time.Time{}, entry.Reading{Path: "/etc/d"}, entry.Reading{Path: "/etc/d/f"})
	for point, want := range map[entry.ID]string{1: "false deleted", 2: "true file", 3: "true deleted"} {
		then, err := history.PastAt(&w.View, point).Path("/etc/d/f")
		if got := fmt.Sprint(then.Known, " ", then.Kind); got != want || err != nil {
			t.Errorf("at %v: got %s, %v; want %s", point, got, err, want)
		}
	}
}
