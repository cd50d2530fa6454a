package systemd

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

// script answers each call with the text under the first word of its arguments.
type script struct {
	answers map[string]string
	failing string
	calls   []string
}

func (s *script) client() Client {
	return Client{Run: func(_ context.Context, program string, args ...string) (string, error) {
		s.calls = append(s.calls, program+" "+strings.Join(args, " "))
		if args[0] == s.failing {
			return s.answers[args[0]], errors.New("exit status 1")
		}
		return s.answers[args[0]], nil
	}}
}

var twoFailures = map[string]string{
	"list-units": "-.mount loaded failed failed Root Mount\ndev-sda.device loaded active plugged Disk\nssh.service loaded activating auto-restart Shell\n",
	"show": "Id=-.mount\nLoadState=loaded\nActiveState=failed\nSubState=failed\nStateChangeTimestampMonotonic=1000000\n\n" +
		"Id=ssh.service\nLoadState=masked\nActiveState=activating\nSubState=auto-restart\nCanReload=yes\nTransient=no\n" +
		"ActiveEnterTimestampMonotonic=2000000\nStateChangeTimestampMonotonic=9000000\n",
}

func TestUnitsAreDescribedAndDevicesLeftOut(t *testing.T) {
	s := &script{answers: twoFailures}
	got, err := s.client().Units()
	want := []Unit{
		{Name: "-.mount", State: Failed, Loaded: true, Changed: time.Second},
		{Name: "ssh.service", State: Activating, Retrying: true, CanReload: true, Started: 2 * time.Second, Changed: 9 * time.Second},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if !strings.HasSuffix(s.calls[1], " -- -.mount ssh.service") {
		t.Errorf("asked %q", s.calls[1])
	}
}

func TestAnEmptyListAsksNothingMore(t *testing.T) {
	s := &script{}
	units, err := s.client().Units(Failed)
	if err != nil || len(units) != 0 || len(s.calls) != 1 {
		t.Errorf("got %v, %v after %q", units, err, s.calls)
	}
}

func TestOlderFailuresAreNotReset(t *testing.T) {
	s := &script{answers: twoFailures}
	found := s.client().ResetFailedSince(5 * time.Second)
	if want := []string{"systemctl reset-failed -- ssh.service"}; !found || !slices.Equal(s.calls[2:], want) {
		t.Errorf("found %v, with %q", found, s.calls)
	}
}

func TestStateIsBelievedDespiteTheExitCode(t *testing.T) {
	s := &script{answers: map[string]string{"is-system-running": "degraded\n"}, failing: "is-system-running"}
	if got := s.client().State(); got != Degraded {
		t.Errorf("got %q", got)
	}
}

func TestRebootIsForcedOnlyIfAnOrderlyOneIsRefused(t *testing.T) {
	for failing, forced := range map[string]bool{"": false, "start": true} {
		s := &script{failing: failing}
		err := s.client().Reboot()
		if err != nil || slices.Contains(s.calls, "systemctl reboot --force") != forced {
			t.Errorf("with %q failing: %v after %q", failing, err, s.calls)
		}
	}
}

func TestTransientArgumentsAreNotExpanded(t *testing.T) {
	s := &script{}
	err := s.client().StartTransient(Transient{Name: "x", Command: []string{"/$bin/sc", "--home", "/$HOME"}})
	if err != nil || !strings.HasSuffix(s.calls[0], " -- /$bin/sc --home /$$HOME") {
		t.Errorf("got %v after %q", err, s.calls)
	}
}

func TestAFailureCarriesOneLineOfItsComplaint(t *testing.T) {
	output, err := Client{}.call("sh", "-c", "echo partial; printf 'no such unit\nsee the log\n' >&2; exit 5")
	if output != "partial" || err == nil || err.Error() != "sh -c: exit status 5: no such unit" {
		t.Errorf("got %q, %v", output, err)
	}
}
