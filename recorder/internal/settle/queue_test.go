package settle_test

import (
	"slices"
	"testing"
	"time"

	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
)

var config = settle.Config{
	Quick: 50 * time.Millisecond, Slow: 500 * time.Millisecond, Longest: 5 * time.Second,
	UserSpacing: time.Second, Backlog: 2,
}

func at(ms int) time.Time { return time.Unix(1e9, 0).Add(time.Duration(ms) * time.Millisecond) }

var (
	file  = settle.Subject{Path: "/etc/a"}
	tree  = settle.Subject{Path: "/etc/a", Tree: true}
	gate  = settle.Subject{Path: "/etc/passwd", Gate: true}
	users = settle.Subject{Path: "/home/u/.ssh/rc", User: true}
)

type event struct {
	ms      int
	subject settle.Subject
	op      settle.Op
}

// run plays events to a queue, looking only when Next says to, as the recorder
// does. It returns when path was taken, and as what.
func run(path string, events []event) (times []int, items []settle.Item) {
	q := settle.NewQueue(config)
	for ms := range 12_000 {
		for _, e := range events {
			if e.ms == ms {
				q.Touch(e.subject, e.op, at(ms))
			}
		}
		if next, ok := q.Next(at(ms)); !ok || next.After(at(ms)) {
			continue
		}
		for _, item := range q.Take(at(ms)) {
			if item.Path == path {
				times, items = append(times, ms), append(items, item)
			}
		}
	}
	return times, items
}

// repeat returns an event every 100 ms.
func repeat(until int, subject settle.Subject, op settle.Op) (events []event) {
	for ms := 0; ms < until; ms += 100 {
		events = append(events, event{ms, subject, op})
	}
	return events
}

func TestWhenAPathIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		events []event
		want   []int
	}{
		"closed":                    {[]event{{0, file, settle.Written}, {10, file, settle.Closed}}, []int{60}},
		"renamed into place":        {[]event{{0, file, settle.Arrived}}, []int{50}},
		"metadata":                  {[]event{{0, file, settle.Retouched}}, []int{50}},
		"left open":                 {[]event{{0, file, settle.Written}}, []int{500}},
		"metadata while open":       {[]event{{0, file, settle.Written}, {10, file, settle.Retouched}}, []int{510}},
		"pause in a write":          {[]event{{0, file, settle.Written}, {200, file, settle.Written}, {200, file, settle.Closed}}, []int{250}},
		"missing":                   {[]event{{0, file, settle.Removed}}, []int{500}},
		"removed and written again": {[]event{{0, file, settle.Removed}, {100, file, settle.Created}, {100, file, settle.Closed}}, []int{150}},
		"new":                       {[]event{{0, file, settle.Created}, {10, file, settle.Closed}}, []int{510}},
		"directory moved in":        {[]event{{0, tree, settle.Arrived}, {10, file, settle.Retouched}}, []int{510}},
		"written without end":       {repeat(6000, file, settle.Written), []int{5000, 6400}},
		"behind a gate":             {[]event{{0, file, settle.Closed}, {10, gate, settle.Written}, {300, gate, settle.Closed}}, []int{350}},
		"behind a gate left open":   {[]event{{0, gate, settle.Created}, {10, file, settle.Closed}, {3000, gate, settle.Closed}}, []int{3500}},
		"behind a restless gate":    {append(repeat(11_000, gate, settle.Written), event{5050, file, settle.Closed}), []int{10_050}},
		"beside a user's":           {append(repeat(2000, users, settle.Closed), event{500, file, settle.Closed}), []int{550}},
	} {
		t.Run(name, func(t *testing.T) {
			if got, _ := run(file.Path, c.events); !slices.Equal(got, c.want) {
				t.Errorf("taken at %v ms, want %v", got, c.want)
			}
		})
	}
}

func TestUsersPathsAreTakenAtASpacing(t *testing.T) {
	if got, _ := run(users.Path, repeat(2000, users, settle.Closed)); !slices.Equal(got, []int{50, 1050, 2050}) {
		t.Errorf("taken at %v ms", got)
	}
}

func TestOnlyAPathTakenAtItsBoundIsRestless(t *testing.T) {
	_, items := run(file.Path, repeat(6000, file, settle.Written))
	if forced := items[0]; !forced.Restless || !forced.Final || forced.Calm {
		t.Errorf("at the bound: %+v", forced)
	}
	if settled := items[1]; settled.Restless || settled.Final || !settled.Calm {
		t.Errorf("once settled: %+v", settled)
	}
}

func TestItemPutBackWaitsAsIfNewAndKeepsItsBound(t *testing.T) {
	q := settle.NewQueue(config)
	q.Touch(file, settle.Arrived, at(0))
	q.PutBack(q.Take(at(50))[0])
	if next, _ := q.Next(at(50)); !next.Equal(at(500)) {
		t.Errorf("due after %v", next.Sub(at(0)))
	}
	item := q.Take(at(500))[0]
	item.Note, item.Tree = entry.RateLimited, true
	q.Touch(file, settle.Written, at(4900))
	q.PutBack(item)
	if got := q.Take(at(5000)); len(got) != 1 || !got[0].Final || !got[0].Tree || got[0].Note != entry.RateLimited {
		t.Errorf("at the bound: %+v", got)
	}
}

func TestFullBacklogTurnsAwayOnlyNewPathsOfItsOwnKind(t *testing.T) {
	q := settle.NewQueue(config)
	other := func(s settle.Subject, suffix string) settle.Subject {
		s.Path += suffix
		return s
	}
	var got []bool
	for _, s := range []settle.Subject{users, other(users, "1"), other(users, "2"), file, other(file, "1"), other(file, "2"), file, gate} {
		got = append(got, q.Touch(s, settle.Closed, at(0)))
	}
	if want := []bool{true, true, false, true, true, false, true, true}; !slices.Equal(got, want) {
		t.Errorf("accepted %v, want %v", got, want)
	}
	if taken := q.TakeAll(); len(taken) != 5 || q.Gated() || len(q.Paths()) > 0 {
		t.Errorf("took %d, and left %q", len(taken), q.Paths())
	}
}
