// Package recordtest runs a recorder as a process on a scratch root, and reads
// what it recorded. Its waits are for conditions, never for a time.
package recordtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// sentinelPrefix names the files by which AwaitRecorded knows that the recorder has caught up.
const sentinelPrefix = "/etc/sentinel-"

// Site is a scratch root and its home.
type Site struct {
	testing.TB
	Root string
	Home store.Home

	seen      entry.ID // the last entry that News returned
	sentinels int
}

// NewSite returns a root with an /etc, on which a script has run.
func NewSite(tb testing.TB, script string) *Site {
	tb.Helper()
	root := systest.Root(tb, nil)
	s := &Site{TB: tb, Root: root, Home: store.Home{Dir: root + machine.DefaultHome}}
	s.Shell(script)
	return s
}

// Shell runs a script in the root.
func (s *Site) Shell(script string) string {
	s.Helper()
	return systest.Shell(s, s.Root, script)
}

// Save gives a file new content in one step, so that no delay can split the edit in two.
func (s *Site) Save(path, content string) {
	s.Helper()
	staged := filepath.Join(s.Root, "staged")
	systest.Write(s, staged, content)
	systest.Must(s, os.Chmod(staged, 0o644))
	systest.Must(s, os.Rename(staged, s.Root+path))
}

// Fill makes n files in dir, a hundred to a subdirectory, and returns their paths.
func (s *Site) Fill(dir string, n int, content string) []string {
	s.Helper()
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprintf("%s/d%03d/f%05d", dir, i/100, i)
		systest.Write(s, s.Root+paths[i], content+paths[i])
	}
	return paths
}

// read calls do with a view, unless there is no history yet.
func (s *Site) read(do func(*store.View)) {
	s.Helper()
	v, err := s.Home.Read()
	if errors.Is(err, store.ErrNoStore) {
		return
	}
	systest.Must(s, err)
	defer v.Close()
	do(v)
}

// History returns the entries after an id, oldest first, but for AwaitRecorded's own.
func (s *Site) History(after entry.ID) (entries []entry.Entry) {
	s.Helper()
	s.read(func(v *store.View) {
		for e, err := range v.Entries(store.Span{First: after + 1, Last: store.Always.Last}, store.OldestFirst) {
			systest.Must(s, err)
			if !strings.HasPrefix(e.Path, sentinelPrefix) {
				entries = append(entries, e)
			}
		}
	})
	return entries
}

// Newest returns a path's newest entry, or the zero Entry, and a file's content.
func (s *Site) Newest(path string) (e entry.Entry, content string) {
	s.Helper()
	s.read(func(v *store.View) {
		var err error
		e, err = v.At(path, v.Last())
		systest.Must(s, err)
		if e.Kind == entry.File {
			stored, err := v.Content(e)
			systest.Must(s, err)
			content = string(stored)
		}
	})
	return e, content
}

// AwaitContent waits until a path's newest entry has some content, and returns that entry.
func (s *Site) AwaitContent(path, want string) (e entry.Entry) {
	s.Helper()
	systest.Eventually(s, fmt.Sprintf("%s is recorded as %.40q", path, want), func() bool {
		var got string
		e, got = s.Newest(path)
		return e.Kind == entry.File && got == want
	})
	return e
}

// AwaitRecorded waits until the recorder is past everything done to /etc so far. It
// makes a new path, which has the longest wait, and looks for its entry. It does
// so twice, since a directory's wait begins only once it has been walked.
func (s *Site) AwaitRecorded() {
	s.Helper()
	s.awaitSentinel()
	s.awaitSentinel()
}

func (s *Site) awaitSentinel() {
	s.Helper()
	s.sentinels++
	path := fmt.Sprint(sentinelPrefix, s.sentinels)
	systest.Must(s, os.Symlink("nowhere", s.Root+path))
	systest.Eventually(s, path+" is recorded", func() bool {
		e, _ := s.Newest(path)
		return e.ID != 0
	})
}

// News returns the entries since the last call.
func (s *Site) News() []entry.Entry {
	s.Helper()
	entries := s.History(s.seen)
	if len(entries) > 0 {
		s.seen = entries[len(entries)-1].ID
	}
	return entries
}

// Expect waits for the given news, in the form of Describe, and fails if there is any other.
func (s *Site) Expect(want ...string) []entry.Entry {
	s.Helper()
	s.AwaitRecorded()
	systest.Eventually(s, fmt.Sprintf("there are %d new entries: %.20q", len(want), want), func() bool { return len(s.History(s.seen)) >= len(want) })
	return s.ExpectNow(want...)
}

// ExpectNow is Expect for when the recorder has nothing pending.
func (s *Site) ExpectNow(want ...string) []entry.Entry {
	s.Helper()
	entries := s.News()
	if got := Describe(entries); !slices.Equal(got, want) {
		s.Fatalf("history has\n got %q\nwant %q", got, want)
	}
	return entries
}

// Describe returns "PATH WHAT (NOTE)" for each entry, by path and then by age.
func Describe(entries []entry.Entry) (lines []string) {
	byPath := func(a, b entry.Entry) int { return strings.Compare(a.Path, b.Path) }
	for _, e := range slices.SortedStableFunc(slices.Values(entries), byPath) {
		line := fmt.Sprintf("%s %s", e.Path, e.What)
		if e.Note != "" {
			line += fmt.Sprintf(" (%s)", e.Note)
		}
		lines = append(lines, line)
	}
	return lines
}

// Health returns the running recorder's report.
func (s *Site) Health() health.Report {
	s.Helper()
	report, running, err := health.Read(s.Home)
	systest.Must(s, err)
	if !running {
		s.Fatal("no recorder is running")
	}
	return report
}

// AwaitCondition waits until the recorder reports a condition, or no longer does.
func (s *Site) AwaitCondition(kind health.Kind, holds bool) {
	s.Helper()
	systest.Eventually(s, fmt.Sprintf("%q is %v", kind, holds), func() bool { return s.Health().Has(kind) == holds })
}
