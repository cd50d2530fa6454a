package trial

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// TestMain lets the test binary be a watcher, or the sc that is killed.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1][0] == '-' {
		os.Exit(m.Run())
	}
	f := &fixture{T: &testing.T{}, root: os.Args[2]}
	var err error
	if role, argument := os.Args[1], os.Args[3]; role == "watch" {
		f.with(func(mgr *Manager) { err = mgr.Watch(context.Background(), ID(argument)) })
	} else {
		err = f.playVictim(role, argument)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

const (
	baseline = `mkdir -p etc/tree; cd etc; echo 1 >machine-id; echo root:x:0:0::/root:/bin/sh >passwd
		for f in edited mode deleted tree/leaf; do echo old $f >$f; done; ln -s old link`
	change = `cd etc; echo new >edited; chmod 604 mode; rm -r deleted tree; ln -sf new link
		echo bob:x:1:1::/:/bin/false >>passwd; mkdir extra; echo new >extra/file`
)

// fixture is a scratch machine. It holds nothing open between calls, so its disks can be unmounted.
type fixture struct {
	*testing.T
	root     string
	patience time.Duration
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return newFixtureIn(t, systest.Root(t, nil))
}

func newFixtureIn(t *testing.T, root string) *fixture {
	t.Helper()
	f := &fixture{T: t, root: root}
	f.sh(baseline)
	return f
}

func (f *fixture) sh(script string) string {
	f.Helper()
	return systest.Shell(f, f.root, script)
}

// picture describes /etc without asking the store.
func (f *fixture) picture() string {
	f.Helper()
	return f.sh(`{ find etc -printf '%p %y %m %U:%G %l\n'; grep -r '' etc; } | sort`)
}

func (f *fixture) wantPicture(want string) {
	f.Helper()
	if got := f.picture(); got != want {
		f.Fatalf("the machine has:\n%s\nwant:\n%s", got, want)
	}
}

// with gives a manager that knows nothing, as a new process would.
func (f *fixture) with(use func(*Manager)) {
	f.Helper()
	m, err := machine.Open(f.root, "")
	systest.Must(f, err)
	defer m.Close()
	engine := &restore.Engine{Machine: m, Patience: time.Minute, By: func() entry.Author { return entry.Author{User: "tester"} }}
	if f.patience != 0 {
		engine.Patience = f.patience
	}
	program, err := os.Executable()
	systest.Must(f, err)
	use(&Manager{Engine: engine, Watcher: []string{program, "watch", f.root}})
}

func (f *fixture) arm(spec Spec) (t Trial) {
	f.Helper()
	f.with(func(mgr *Manager) {
		var err error
		t, _, err = mgr.Arm(spec)
		systest.Must(f, err)
	})
	return t
}

func (f *fixture) abort() (t Trial) {
	f.Helper()
	f.with(func(mgr *Manager) {
		var err error
		t, err = mgr.Abort("", Asked)
		systest.Must(f, err)
	})
	return t
}

func (f *fixture) finishDue() {
	f.Helper()
	f.with(func(mgr *Manager) { systest.Must(f, mgr.FinishDue()) })
}

// latest has no State if there never was a trial.
func (f *fixture) latest() (t Trial) {
	f.with(func(mgr *Manager) { t, _ = mgr.lookup("") })
	return t
}

func (f *fixture) woundUp() bool {
	_, err := os.Lstat(filepath.Join(f.root, Dir))
	return err != nil
}

// wantAbandoned checks that history has what the change wrote, and ends in what replaced it.
func (f *fixture) wantAbandoned() {
	f.Helper()
	f.with(func(mgr *Manager) {
		v, err := mgr.Engine.Machine.Home.Read()
		systest.Must(f, err)
		defer v.Close()
		var all []string
		for id, err := range v.Versions("/etc/edited", store.Always, store.NewestFirst) {
			systest.Must(f, err)
			e, err := v.Entry(id)
			systest.Must(f, err)
			content, err := v.Content(e)
			systest.Must(f, err)
			if all = append(all, string(content)); all[0] == "old edited\n" && string(content) == "new\n" {
				return
			}
		}
		f.Fatalf("history has, newest first: %q", all)
	})
}
