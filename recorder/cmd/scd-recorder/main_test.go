package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/recordtest"
	"smartconfig/shared/health"
	"smartconfig/shared/parallel"
	"smartconfig/shared/systest"
)

// asRecorder makes the test binary run main.
const asRecorder = "RUN_AS_RECORDER=1"

func TestMain(m *testing.M) {
	if slices.Contains(os.Environ(), asRecorder) {
		main()
		return
	}
	os.Exit(m.Run())
}

func command(s *recordtest.Site, args ...string) *exec.Cmd {
	s.Helper()
	self, err := os.Executable()
	systest.Must(s, err)
	cmd := exec.Command(self, append([]string{"--root", s.Root}, args...)...)
	cmd.Env = append(os.Environ(), asRecorder, "SC_HOME=", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func newSite(t *testing.T) *recordtest.Site {
	t.Helper()
	t.Parallel()
	return recordtest.NewSite(t, "cd etc; touch fstab sudoers hosts motd")
}

func expectExit(s *recordtest.Site, cmd *exec.Cmd, code int, pattern string) {
	s.Helper()
	output, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != code || !regexp.MustCompile(pattern).Match(output) {
		s.Errorf("%q exited with %d and %q, want %d and %s", cmd.Args[1:], got, output, code, pattern)
	}
}

func TestCommandLine(t *testing.T) {
	s := newSite(t)
	expectExit(s, command(s, "--version"), 0, `^scd-recorder \S+, store format \d+\n$`)
	expectExit(s, command(s, "--help"), 0, `^Usage: scd-recorder `)
	expectExit(s, command(s, "--nonsense"), 2, `^scd-recorder: .*nonsense\nhint: .*\n$`)
	expectExit(s, command(s, "start"), 2, `^scd-recorder: unexpected argument "start"\n`)
	expectExit(s, command(s, "--root", s.Root+"/absent"), 1, `^scd-recorder: open root .*absent: no such file or directory\n$`)
}

func TestHomeInsideARootIsRefusedBeforeAnythingIsCreated(t *testing.T) {
	s := newSite(t)
	s.Shell("ln -s etc elsewhere")
	before := s.Shell("find . | sort")
	cmd := command(s)
	cmd.Env = append(cmd.Env, "SC_HOME="+s.Root+"/elsewhere/new/home")
	expectExit(s, cmd, 1, `^scd-recorder: home .* is inside watched root /etc\n$`)
	if after := s.Shell("find . | sort"); after != before {
		t.Errorf("the root now holds\n%s", after)
	}
}

func TestNewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	s := newSite(t)
	s.Shell("mkdir home; echo 'smartconfig store format 99' >home/format")
	expectExit(s, command(s, "--home", s.Root+"/home"), 1, `^scd-recorder: .*format 99, which is newer.*\n$`)
	if names := s.Shell("ls home"); names != "format\n" {
		t.Errorf("the home now holds %q", names)
	}
}

func TestSecondRecorderNamesTheFirst(t *testing.T) {
	s := newSite(t)
	first := s.Launch(command(s)).AwaitBaseline()
	expectExit(s, command(s), 1, fmt.Sprintf(`^scd-recorder: already running .*pid %d\)\n$`, first.PID()))
	if report := s.Health(); report.PID != first.PID() || report.LastScan.IsZero() || len(report.Conditions) > 0 ||
		!slices.Equal(report.Roots, []health.Root{{Path: "/etc", Watches: 1}}) {
		t.Errorf("health: %+v", report)
	}
}

func TestEditJustBeforeASignalIsRecorded(t *testing.T) {
	s := newSite(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		p := s.Launch(command(s)).AwaitBaseline()
		s.Save("/etc/fstab", signal.String())
		p.Signal(signal)
		if code := p.Wait(); code != 0 {
			t.Errorf("%v: exit %d", signal, code)
		}
		s.ExpectNow("/etc/fstab changed")
	}
}

func TestHangupRescans(t *testing.T) {
	s := newSite(t)
	s.Shell("ln etc/motd other-name")
	p := s.Launch(command(s)).AwaitBaseline()
	s.Shell("echo unseen >other-name")
	p.Signal(syscall.SIGHUP)
	s.Expect("/etc/motd changed (found by rescan)")
}

func TestPrioritiesAreGivenOnlyToJournald(t *testing.T) {
	s := newSite(t)
	log, err := os.Create(s.Root + "/log")
	systest.Must(t, err)
	defer log.Close()
	var st unix.Stat_t
	systest.Must(t, unix.Fstat(int(log.Fd()), &st))
	stream := fmt.Sprintf("JOURNAL_STREAM=%d:%d", st.Dev, st.Ino)

	inherited := command(s)
	inherited.Env = append(inherited.Env, stream)
	p := s.Launch(inherited).AwaitBaseline()
	p.Stop()
	if !regexp.MustCompile(`^(\d{4}-\S+ .*\n)+$`).MatchString(p.Log()) {
		t.Errorf("with another stderr, the log is\n%s", p.Log())
	}

	s.Shell("cd etc; echo content | tee fstab sudoers hosts motd")
	connected := command(s)
	connected.Env, connected.Stderr = append(connected.Env, stream), log
	p = s.Launch(connected)
	systest.Eventually(t, "the baseline is logged", func() bool { return strings.Contains(s.Shell("cat log"), "<5>baseline:") })
	const want = "<4>6 /etc/fstab changed (while not watching)\n<5>7 /etc/hosts changed (while not watching)\n" +
		"<6>8 /etc/motd changed (while not watching)\n<4>9 /etc/sudoers changed (while not watching)\n"
	if p.Stop(); !strings.HasPrefix(s.Shell("cat log"), want) {
		t.Errorf("the log is\n%s", s.Shell("cat log"))
	}
}

func TestBlockedOrClosedStderrLosesNoEdit(t *testing.T) {
	s := newSite(t)
	for _, state := range []string{"blocked", "closed"} {
		reader, writer, err := os.Pipe()
		systest.Must(t, err)
		defer reader.Close()
		defer writer.Close()
		size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
		systest.Must(t, err)
		_, err = writer.Write(make([]byte, size))
		if systest.Must(t, err); state == "closed" {
			reader.Close()
		}
		s.Save("/etc/motd", state)
		cmd := command(s)
		cmd.Stderr = writer
		p := s.Launch(cmd)
		s.AwaitContent("/etc/motd", state)
		s.Save("/etc/fstab", state)
		p.Stop()
		if _, content := s.Newest("/etc/fstab"); content != state {
			t.Errorf("with stderr %s, fstab is recorded as %q", state, content)
		}
	}
}

func TestPanicOnAWorkerBecomesOneLine(t *testing.T) {
	err := guarded(func() error {
		var workers parallel.Group
		workers.Go(func() { panic("out of order") })
		workers.Wait()
		return nil
	})
	if err == nil || err.Error() != "internal error: out of order" {
		t.Errorf("got %v", err)
	}
}
