package boots

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// booter returns a new store, and a function that changes a file and then boots.
func booter(t *testing.T) (*store.View, func(Outcome) Boot) {
	t.Helper()
	root := systest.Root(t, nil)
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	w, err := m.Lease(store.LeaseOptions{})
	systest.Must(t, err)
	t.Cleanup(w.Close)
	count := 0
	return &w.View, func(outcome Outcome) Boot {
		count++
		systest.Write(t, root+"/etc/motd", fmt.Sprint(count))
		b, err := Start(m, w, fmt.Sprint(count), false)
		systest.Must(t, err)
		b, err = b.Judged(&w.View, outcome)
		systest.Must(t, err)
		systest.Must(t, b.Save(w))
		return b
	}
}

func TestOnlyANewFailureThatMattersSpoilsABoot(t *testing.T) {
	_, boot := booter(t)
	for i, c := range []struct {
		failed    string
		unreached bool
		reason    string
	}{
		{failed: "networking.service", reason: "networking.service failed"},
		{failed: "networking.service"}, // it always fails, and there is no good boot to go back to
		{failed: "networking.service nginx.service backup.mount"},
		{failed: "networking.service ssh.service", reason: "ssh.service failed"},
		{failed: "networking.service ssh.service", reason: "ssh.service failed"},
		{unreached: true, reason: "the default target was not reached"},
		{},
		{failed: "networking.service getty@tty1.service", reason: "getty@tty1.service, networking.service failed"},
	} {
		b := boot(Outcome{Reached: !c.unreached, Failed: strings.Fields(c.failed)})
		if b.Reason != c.reason || (b.Verdict == Good) != (c.reason == "") {
			t.Errorf("boot %d: %s %q, want %q", i+1, b.Verdict, b.Reason, c.reason)
		}
	}
}

func TestOnlyANewLockoutSpoilsABoot(t *testing.T) {
	_, boot := booter(t)
	old, pam := Lockout{"sudoers-1", "/etc/sudoers", "sudoers/no-rules"}, Lockout{"pam-1", "/etc/pam.d/login", "pam/no-module"}
	for i, c := range []struct {
		lockouts []Lockout
		reason   string
	}{
		{[]Lockout{old}, "/etc/sudoers keeps people out"},
		{[]Lockout{old}, ""}, // there is no good boot to go back to
		{[]Lockout{old, pam}, "/etc/pam.d/login keeps people out"},
		{[]Lockout{old, pam}, "/etc/pam.d/login keeps people out"},
		{[]Lockout{old}, ""},
	} {
		b := boot(Outcome{Reached: true, Lockouts: c.lockouts})
		if b.Reason != c.reason || (b.Verdict == Good) != (c.reason == "") {
			t.Errorf("boot %d: %s %q, want %q", i+1, b.Verdict, b.Reason, c.reason)
		}
	}
}

func TestPruneSparesTheNewestBootAndTheLatestGoodOnes(t *testing.T) {
	view, boot := booter(t)
	tooOld := boot(Outcome{Reached: true})
	oldest := boot(Outcome{Reached: true})
	bad := boot(Outcome{})
	for range keptGood - 1 {
		boot(Outcome{Reached: true})
	}
	newest := boot(Outcome{})
	points, err := view.ProtectedPoints()
	systest.Must(t, err)
	for _, c := range []struct {
		Boot
		spared bool
	}{{tooOld, false}, {oldest, true}, {bad, false}, {newest, true}} {
		if slices.Contains(points, c.Point) != c.spared {
			t.Errorf("boot %d: want spared %v, in %v", c.Number, c.spared, points)
		}
	}
}
