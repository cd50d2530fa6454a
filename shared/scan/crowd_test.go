package scan_test

import (
	"strings"
	"testing"

	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

func TestUsersFilesCannotFailTheScan(t *testing.T) {
	f := newFixture(t, "echo 'u:x:1000:1000::/home/u:/bin/sh' >etc/passwd; mkdir -p home/u/.ssh; cd home/u/.ssh; touch rc $(seq 20)")
	f.scanner.Limits.Paths, f.scanner.Limits.UserNames = 10, 30
	f.expect("", "/etc dir first seen", "/etc/passwd file first seen", "/home/u/.ssh dir first seen", "/home/u/.ssh/rc file first seen")

	written, result := f.record("cd home/u/.ssh; touch $(seq 40)", scan.Recording{})
	if len(written) > 0 || len(result.Troubles) != 1 || !strings.Contains(result.Troubles[0].Err.Error(), "limit of 30 names") {
		t.Errorf("wrote %v, with troubles %v", written, result.Troubles)
	}
}

func TestUsersUnseenFilesCostTheSystemNoProof(t *testing.T) {
	f := newFixture(t, `echo 'u:x:1000:1000::/home/u:/bin/sh' >etc/passwd
		mkdir -p home/u/.ssh/authorized_keys.d; cd home/u/.ssh; touch rc; cd authorized_keys.d; touch $(seq 256)`)
	f.record("", scan.Recording{Admit: func(d *store.Delta) bool { return !strings.Contains(d.Path(), ".ssh/") }})
	f.expect("rm -r home/u/.ssh/*; : >etc/new", "/etc/new deleted did not exist", "/etc/new file created")
}
