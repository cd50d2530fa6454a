package main

import (
	"path/filepath"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// The sample is a machine with a trial that the first release armed, for a hundred
// years. Since then sshd_config was edited, one file was deleted and one created.
func TestOpenTrialOfTheFirstReleaseIsShownAndEnded(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	sample, err := filepath.Abs("testdata/frozen/trial1.tar.gz")
	systest.Must(t, err)
	for verb, want := range map[string]struct{ said, files string }{
		"commit": {"committed trial t7e60e9: kept the changes to 3 paths", "Port 2222\ncreated\n"},
		"abort":  {"aborted trial t7e60e9: put back 3 paths", "Port 22\ndeleted\n"},
	} {
		m := newMachine(t, "tar -xzpf '"+sample+"'")
		if shown, _ := m.status(); !strings.Contains(shown, "t7e60e9 is open") {
			t.Errorf("status printed:\n%s", shown)
		}
		if said := m.sc(verb, "t7e60e9"); !strings.Contains(said, want.said) {
			t.Errorf("%s printed:\n%s", verb, said)
		}
		got := m.sh("test ! -e .smartconfig-trial; grep -q 'made up' etc/wireguard/wg0.conf; cat etc/ssh/sshd_config; ls etc | grep -x -e created -e deleted")
		if strings.TrimSpace(got) != strings.TrimSpace(want.files) {
			t.Errorf("after %s the machine has:\n%s", verb, got)
		}
		m.sc("fsck")
	}
}
