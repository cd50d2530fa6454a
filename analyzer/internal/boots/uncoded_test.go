package boots_test

import (
	"os"
	"testing"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// The sample is a store that "sc boot watch" wrote before findings had codes. Never
// regenerate it. Its last boot is good, and has two lockouts: /etc/nologin, and a
// syntax error in /etc/sudoers.d/bob.
func TestABootStoredWithoutCodesKeepsItsMeaning(t *testing.T) {
	const bob = "/etc/sudoers.d/bob keeps people out"
	for _, c := range []struct{ name, change, reason string }{
		{"nothing changed", ":", ""},
		{"the faulty line moved", "sed -i '1i # for bob' sudoers.d/bob", ""},
		{"one lockout mended", "rm nologin", ""},
		{"another fault beside it", "echo ann ALL=reboot >>sudoers.d/bob", bob},
		{"the same fault again", "echo 'ann ALL=(ALL ALL' >>sudoers.d/bob", bob},
		{"another fault in its place", "echo bob ALL=reboot >sudoers.d/bob", bob},
		{"the fault in another file", "mv sudoers.d/bob sudoers.d/ann", "/etc/sudoers.d/ann keeps people out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := systest.Root(t, map[string]string{
				"/etc/machine-id":    "5f1d0c3a9b7e4c21a8d6e0f2b4c69713\n",
				"/etc/hostname":      "web1\n",
				"/etc/nologin":       "",
				"/etc/sudoers":       "root ALL=(ALL) ALL\n@includedir /etc/sudoers.d\n",
				"/etc/sudoers.d/bob": "bob ALL=(ALL ALL\n",
			})
			systest.Must(t, os.CopyFS(root+machine.DefaultHome, os.DirFS("testdata/frozen/uncoded")))
			systest.Shell(t, root+"/etc", c.change+"; chmod -R go-w ..")
			// The second boot is compared with the first, if that was good.
			for _, id := range []string{"first", "second"} {
				if b := bootAt(t, root, id); b.Reason != c.reason {
					t.Errorf("the %s boot is %s %q, want %q", id, b.Verdict, b.Reason, c.reason)
				}
			}
		})
	}
}

// bootAt records and judges a boot that reaches its target.
func bootAt(t *testing.T, root, id string) boots.Boot {
	t.Helper()
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	defer m.Close()
	w, err := m.Lease(store.LeaseOptions{})
	systest.Must(t, err)
	defer w.Close()
	b, err := boots.Start(m, w, id, false)
	systest.Must(t, err)
	outcome := boots.Outcome{Reached: true}
	outcome.Lockouts, outcome.Replay = diagnose.Lockouts(m)
	if len(outcome.Lockouts) == 0 {
		t.Fatal("the checks find no lockout")
	}
	b, err = b.Judged(&w.View, outcome)
	systest.Must(t, err)
	systest.Must(t, b.Save(w))
	return b
}
