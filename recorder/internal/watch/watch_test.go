package watch_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"smartconfig/recorder/internal/settle"
	"smartconfig/recorder/internal/watch"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// site is a scratch root under a watcher, on real inotify.
type site struct {
	*testing.T
	*watch.Watcher
	root    string
	machine *machine.Machine
	scanner *scan.Scanner
	queue   *settle.Queue
}

const backlog = 50

func newSite(t *testing.T, script string) *site {
	t.Helper()
	t.Parallel()
	s := &site{T: t, root: systest.Root(t, nil), queue: settle.NewQueue(settle.Config{Backlog: backlog})}
	systest.Shell(t, s.root, script)
	var err error
	s.machine, err = machine.Open(s.root, "")
	systest.Must(t, err)
	t.Cleanup(s.machine.Close)
	s.scanner = scan.New(s.machine)
	s.Watcher, err = watch.Start(s.scanner, s.queue, watch.Config{Rest: time.Millisecond, ReadSize: 4096})
	systest.Must(t, err)
	t.Cleanup(s.Close)
	s.loadRules()
	return s
}

// loadRules watches what the root's files ask for.
func (s *site) loadRules() {
	s.Helper()
	asked, mistake := s.machine.Rules(store.Rules{})
	systest.Must(s, mistake)
	rules, err := asked.Compile()
	systest.Must(s, err)
	s.SetRules(rules)
	systest.Must(s, s.Renew([]string{"/"}, func() error {
		s.scanner.List(rules, "/")
		return nil
	}))
}

// expect runs a script and compares what it queued. A tree ends in a slash, and a user's path in a tilde.
func (s *site) expect(script string, want ...string) {
	s.Helper()
	systest.Shell(s, s.root, script)
	s.Drain()
	var got []string
	for _, item := range s.queue.TakeAll() {
		if item.Tree {
			item.Path += "/"
		}
		if item.User {
			item.Path += "~"
		}
		got = append(got, item.Path)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		s.Errorf("%s queued %q, want %q", script, got, want)
	}
}

func TestEveryKindOfEditQueuesItsPathAndReadingDoesNot(t *testing.T) {
	s := newSite(t, "touch etc/a")
	s.expect("echo 1 >etc/a", "/etc/a")
	s.expect("cat etc/a; ls etc")
	s.expect("chmod 600 etc/a", "/etc/a")
	s.expect("mv etc/a etc/b", "/etc/a", "/etc/b")
	s.expect("ln -s b etc/link; rm etc/b", "/etc/b", "/etc/link")
	if misses := s.Misses(); len(misses) > 0 {
		t.Errorf("misses: %v", misses)
	}
}

func TestPathsOutsideTheScopeAreNotQueued(t *testing.T) {
	s := newSite(t, "")
	s.expect("touch elsewhere etc/backup~")
}

func TestDirectoryIsWatchedWhereverItIsWithinTheScope(t *testing.T) {
	s := newSite(t, "mkdir -p outside/sub")
	watches := s.Coverage().Watches["/etc"]
	s.expect("mv outside etc/in", "/etc/in/")
	s.expect("touch etc/in/sub/f", "/etc/in/sub/f")
	s.expect("mv etc/in etc/renamed", "/etc/in/", "/etc/renamed/")
	s.expect("touch etc/renamed/sub/f", "/etc/renamed/sub/f")
	s.expect("mv etc/renamed outside", "/etc/renamed/")
	s.expect("touch outside/sub/f")
	if got := s.Coverage(); got.Watches["/etc"] != watches || s.HasUnwatched() {
		t.Errorf("coverage is %+v, want %d watches again", got, watches)
	}
}

func TestUsersKeysAreWatchedFromWhenTheirDirectoryIsMade(t *testing.T) {
	s := newSite(t, "echo 'u:x:1000:1000::/home/u:/bin/sh' >etc/passwd; mkdir -p home/u")
	s.expect("mkdir home/u/.ssh; touch home/u/notes", "/home/u/.ssh/~")
	s.expect("echo key >home/u/.ssh/authorized_keys", "/home/u/.ssh/authorized_keys~")
}

func TestNewRulesQueueWhatTheyAddAndWatchIt(t *testing.T) {
	s := newSite(t, "mkdir -p etc/smartconfig opt/app; touch opt/app/conf")
	s.expect("echo 'root /opt/app' >etc/smartconfig/scope", "/etc/smartconfig/scope")
	s.loadRules()
	if !s.queue.Has("/opt/app/conf") {
		t.Errorf("the new rules queued %q", s.queue.Paths())
	}
	s.queue.TakeAll()
	s.expect("echo 1 >opt/app/conf", "/opt/app/conf")
}

func TestWhatCannotBeQueuedIsAGap(t *testing.T) {
	s := newSite(t, "")
	for i := range backlog + 1 {
		systest.Must(t, os.Symlink("nowhere", fmt.Sprint(s.root, "/etc/", i)))
	}
	s.Drain()
	if misses := s.Misses(); !slices.Equal(misses, []watch.Miss{{Cause: watch.Backlog}}) {
		t.Errorf("misses: %v", misses)
	}
}

func TestRootThatIsReplacedIsAGapAndIsWatchedAgain(t *testing.T) {
	s := newSite(t, "")
	systest.Shell(t, s.root, "mv etc old; mkdir etc")
	s.Drain()
	if misses := s.Misses(); !slices.Contains(misses, watch.Miss{Cause: watch.RootMoved}) {
		t.Errorf("misses: %v", misses)
	}
	s.queue.TakeAll()
	s.expect("touch etc/a old/b", "/etc/a")
}

func TestEventsAreQueuedWithNobodyDraining(t *testing.T) {
	s := newSite(t, "")
	systest.Write(t, s.root+"/etc/a", "1")
	systest.Eventually(t, "there is news of /etc/a", func() bool { return len(s.News()) > 0 && s.queue.Has("/etc/a") })
}
