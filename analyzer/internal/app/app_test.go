package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/action"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

// notebook is an Observer that keeps the remarks.
type notebook struct{ remarks []string }

func (n *notebook) Remark(format string, args ...any) {
	n.remarks = append(n.remarks, fmt.Sprintf(format, args...))
}
func (n *notebook) Aside(format string, args ...any) { n.Remark(format, args...) }
func (*notebook) Progress(string, int64, int64)      {}
func (*notebook) EndProgress()                       {}
func (*notebook) Recovered(restore.Recovery)         {}
func (*notebook) TrialFinished(trial.Trial)          {}
func (*notebook) WouldBlock(check.Finding)           {}

func open(t *testing.T, root string) (*App, *notebook) {
	t.Helper()
	notes := &notebook{}
	a, err := Open(Place{Root: root}, notes)
	systest.Must(t, err)
	t.Cleanup(a.Close)
	return a, notes
}

// save writes a file and records it.
func save(t *testing.T, a *App, path, content string) entry.ID {
	t.Helper()
	systest.Write(t, a.Machine.Root.HostPath(path), content)
	snapshot, err := a.Snapshot(SnapshotRequest{})
	systest.Must(t, err)
	return snapshot.Newest[0]
}

func TestAPathMeansTheSameHoweverItIsTyped(t *testing.T) {
	root := systest.Root(t, map[string]string{"etc/app/a.conf": "1"})
	systest.Must(t, os.Symlink("app", root+"/etc/link"))
	a, _ := open(t, root)
	save(t, a, "/etc/motd", "hello")
	t.Chdir(root + "/etc")
	for _, typed := range []string{"/etc/app/a.conf", root + "/etc/app/a.conf", "app/a.conf", "/etc//app/../link/a.conf"} {
		version, err := a.Cat(CatRequest{What: typed})
		if err != nil || version.Path != "/etc/app/a.conf" {
			t.Errorf("%s gives %s, %v", typed, version.Path, err)
		}
	}
}

func TestAPathWithoutHistoryGetsAGuess(t *testing.T) {
	a, _ := open(t, systest.Root(t, map[string]string{"etc/ssh/sshd_config": "1"}))
	save(t, a, "/etc/hosts", "1")
	_, err := a.Tag("calm", false)
	systest.Must(t, err)
	for typed, want := range map[string]string{
		"/etc/sshd_config": "did you mean /etc/ssh/sshd_config?",
		"/etc/hsots":       "did you mean /etc/hosts?",
		"calm":             "sc restore --at calm",
		"/opt/unheard-of":  "sc scope /opt/unheard-of",
	} {
		_, err := a.Restore(t.Context(), RestoreRequest{Restore: action.Restore{Target: action.UndoPath{Path: typed}}})
		if got, _ := hint.Of(err); !errors.Is(err, history.ErrNoHistory) || got.String() != want {
			t.Errorf("%s gives %v, with the hint %q", typed, err, got)
		}
	}
}

func TestAPruneSparesWhatATagNeedsAndErasesNothingWithoutConsent(t *testing.T) {
	a, _ := open(t, systest.Root(t, nil))
	tagged := save(t, a, "/etc/motd", "tagged")
	_, err := a.Tag("calm", false)
	systest.Must(t, err)
	passing := save(t, a, "/etc/motd", "passing")
	save(t, a, "/etc/motd", "present")
	isKept := func(id entry.ID) bool {
		_, err := a.Cat(CatRequest{What: id.String()})
		return err == nil
	}
	tiny := config.Prune{MaxSize: config.Size{Bytes: 1}}
	declined := errors.New("no")
	consent := Consent{Show: func(Erasure) {}, Confirm: func() error { return declined }}
	if _, err := a.Prune(tiny, consent); !errors.Is(err, declined) || !isKept(passing) {
		t.Fatalf("a prune that was declined gives %v", err)
	}
	consent.Yes = true
	pruned, err := a.Prune(tiny, consent)
	systest.Must(t, err)
	if !isKept(tagged) || isKept(passing) || !pruned.Troubled() {
		t.Errorf("got %+v; the tagged version is kept: %v; the passing one: %v", pruned, isKept(tagged), isKept(passing))
	}
}

func TestARestoreSaysWhichEntryAPointMeansAndCanBeTakenBack(t *testing.T) {
	a, notes := open(t, systest.Root(t, nil))
	old := save(t, a, "/etc/motd", "old")
	_, err := a.Tag("calm", false)
	systest.Must(t, err)
	save(t, a, "/etc/motd", "new")
	restored, err := a.Restore(t.Context(), RestoreRequest{Restore: action.Restore{Target: action.ToPoint{Point: "calm"}}})
	systest.Must(t, err)
	if len(notes.remarks) != 1 || !strings.HasPrefix(notes.remarks[0], "calm is just after entry "+old.String()) {
		t.Errorf("the remarks are %q", notes.remarks)
	}
	_, err = a.Restore(t.Context(), RestoreRequest{Restore: restored.Undo().(action.Restore)})
	systest.Must(t, err)
	if content, _ := a.Machine.Root.ReadFile("/etc/motd", 10); string(content) != "new" {
		t.Errorf("the file holds %q", content)
	}
}

func TestARestoreThatWasCalledOffChangesNothing(t *testing.T) {
	root := systest.Root(t, nil)
	a, _ := open(t, root)
	first := save(t, a, "/etc/motd", "old")
	save(t, a, "/etc/motd", "new")
	calledOff, cancel := context.WithCancel(t.Context())
	cancel()
	for _, force := range []bool{false, true} {
		_, err := a.Restore(calledOff, RestoreRequest{Restore: action.Restore{Target: action.ToEntry{ID: first}, Force: force}})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("with Force %v: %v", force, err)
		}
	}
	if content := systest.Shell(t, root, "cat etc/motd"); content != "new" {
		t.Errorf("the file has %q", content)
	}
}
