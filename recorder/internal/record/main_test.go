package record_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/record"
	"smartconfig/recorder/internal/recordtest"
	"smartconfig/shared/machine"
	"smartconfig/shared/systest"
)

// setupVariable turns the test binary into a recorder with a Config of the test's
// choosing. As a process of its own, that can be frozen, killed and confined.
const setupVariable = "RECORD_TEST_SETUP"

type setup struct {
	Root, Home string
	Config     record.Config
}

func TestMain(m *testing.M) {
	text := os.Getenv(setupVariable)
	if text == "" {
		os.Exit(m.Run())
	}
	var s setup
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		panic(err)
	}
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	rescan := make(chan os.Signal, 1)
	signal.Notify(rescan, syscall.SIGHUP)
	log := journal.New(os.Stderr, true, s.Config.Journal)
	recorded, err := machine.Open(s.Root, s.Home)
	if err == nil {
		err = record.Run(ctx, record.Options{Machine: recorded, Config: s.Config, Journal: log, Rescan: rescan, Clock: clockOf(s.Root)})
	}
	if log.Close(); err != nil {
		panic(err)
	}
}

// clockOffset is a file, outside the scope, with a duration by which the recorder's clock is wrong.
const clockOffset = "/clock-offset"

func clockOf(root string) func() time.Time {
	return func() time.Time {
		text, _ := os.ReadFile(root + clockOffset) // without one the clock is right
		offset, _ := time.ParseDuration(string(text))
		return time.Now().Add(offset)
	}
}

// never is longer than any test.
const never = time.Hour

type tweak = func(*record.Config)

// noRescans shows that what a test sees came from events.
func noRescans(c *record.Config) { c.RescanSpacing = never }

// neverSettles leaves every change pending.
func neverSettles(c *record.Config) {
	c.Settle.Quick, c.Settle.Slow, c.Settle.Longest = never, never, never
}

func command(s *recordtest.Site, tweaks ...tweak) *exec.Cmd {
	s.Helper()
	c := record.DefaultConfig()
	c.Settle.Quick, c.Settle.Slow, c.Settle.Longest, c.Settle.UserSpacing = 20*time.Millisecond, 150*time.Millisecond, never, 0
	c.RescanSpacing, c.Retry, c.UserRation = 100*time.Millisecond, 50*time.Millisecond, c.SystemRation
	c.FloorBytes, c.Journal.Patience, c.Watch.AuthorPatience = 1<<20, time.Minute, time.Minute
	for _, tweak := range tweaks {
		tweak(&c)
	}
	text, err := json.Marshal(setup{s.Root, s.Home.Dir, c})
	systest.Must(s, err)
	self, err := os.Executable()
	systest.Must(s, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), setupVariable+"="+string(text), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func start(s *recordtest.Site, tweaks ...tweak) *recordtest.Process {
	s.Helper()
	return s.Launch(command(s, tweaks...)).AwaitBaseline()
}

// newSite also makes the test parallel, since these mostly wait.
func newSite(t *testing.T, script string) *recordtest.Site {
	t.Helper()
	t.Parallel()
	return recordtest.NewSite(t, script)
}

// login is a script that gives the machine one login account, u.
const login = "echo 'u:x:1000:1000::/home/u:/bin/sh' >etc/passwd; mkdir -p home/u/.ssh; echo one >home/u/.ssh/authorized_keys\n"

const authorizedKeys = "/home/u/.ssh/authorized_keys"
