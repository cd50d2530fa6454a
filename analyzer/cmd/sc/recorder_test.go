package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

func TestRestoresBesideTheRecorderLeaveOnlyTheirOwnEntries(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "echo 1 >etc/file; ln -s 1 etc/link; echo 1 >etc/gone")
	r := m.startRecorder().await("baseline:")
	m.sh("echo 2 >etc/file; ln -sfn 2 etc/link; rm etc/gone")
	r.await("/etc/file").await("/etc/link").await("/etc/gone")
	start := m.log()[0].ID.String()
	for _, path := range []string{"/etc/file", "/etc/link", "/etc/gone"} {
		versions := m.log(path)
		for round := range 5 {
			m.sc("restore", versions[1-round%2].ID.String())
		}
	}
	r.end(syscall.SIGTERM) // which records whatever it has seen
	var origins []string
	for _, e := range m.log("--since", start) {
		origins = append(origins, e.Origin)
	}
	if want := slices.Repeat([]string{"restore", "pre-restore"}, 15); !slices.Equal(origins, want) {
		t.Errorf("origins, newest first: %q", origins)
	}
}

func TestReadersAreRightWhateverStateTheRecorderIsIn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "echo 1 >etc/fstab; mkdir etc/noise")
	r := m.startRecorder().await("baseline:")
	m.sh("echo 2 >etc/fstab")
	r.await("/etc/fstab")
	check := func() {
		t.Helper()
		versions := m.log("/etc/fstab")
		if len(versions) != 2 || !strings.HasSuffix(m.sc("diff", versions[1].ID.String()), "\n-1\n+2\n") || m.sc("diff", "/etc/fstab") != "" {
			t.Fatalf("wrong answers about %+v", versions)
		}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for i := 0; ; i++ {
			select {
			case <-stop:
				return
			default:
				_ = os.WriteFile(fmt.Sprintf("%s/etc/noise/%d", m.root, i%3000), []byte(strconv.Itoa(i)), 0o644)
			}
		}
	}()
	r.await("/etc/noise/")
	for range 5 {
		check()
		systest.Must(t, r.process.Process.Signal(syscall.SIGSTOP))
		check()
		systest.Must(t, r.process.Process.Signal(syscall.SIGCONT))
	}
	r.end(syscall.SIGKILL)
	close(stop)
	<-stopped
	check()

	const listing = "find . -printf '%p %s %T@ %C@\\n' | sort"
	before := m.sh(listing)
	if check(); m.sh(listing) != before {
		t.Error("reading changed a file")
	}
	systest.BindReadOnly(t, m.root, m.root)
	check()
	m.sc("show", "s1")
	m.sc("cat", "/etc/fstab")
	m.sc("scope", "/etc/fstab")
	m.sc("undo", "/etc/fstab", "--dry-run")
	if output, _ := m.command("undo", "/etc/fstab").CombinedOutput(); !strings.Contains(string(output), "hint: mount -o remount,bind,rw "+m.root) {
		t.Errorf("undo on a read-only mount says: %s", output)
	}
}

func TestFollowPrintsNewEntriesAndRunGathersTheRecordersOwn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "echo 1 >etc/a; echo 1 >etc/b")
	r := m.startRecorder().await("baseline:")
	follow := m.command("log", "-f", "/etc/b")
	stdout, err := os.Create(t.TempDir() + "/followed")
	systest.Must(t, err)
	defer stdout.Close()
	follow.Stdout = stdout
	systest.Must(t, follow.Start())
	defer follow.Wait()         //nolint:errcheck // it is killed
	defer follow.Process.Kill() //nolint:errcheck // it is running

	m.sc("run", "-m", "both", "--", "timeout", "1m", "sh", "-c",
		fmt.Sprintf("cd %s; echo 2 >etc/a; until grep -q /etc/a %s; do sleep 0.01; done; echo 2 >etc/b", m.root, r.journal))
	if got := m.log(); got[0].Set != got[1].Set || got[1].Origin != "auto" || got[1].Message != "both" {
		t.Errorf("entries: %+v", got[:2])
	}
	systest.Eventually(t, "log -f prints the change", func() bool {
		followed, err := os.ReadFile(stdout.Name())
		systest.Must(t, err)
		return strings.Contains(string(followed), "changed")
	})
}
