package main

import (
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

func TestFullDiskIsNamedAndAPullNeedsRoomForItsStoreAlone(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "mkdir -p etc small far; echo web1 >etc/hostname; for n in $(seq 24); do head -c 1M /dev/urandom >etc/$n; done")
	systest.Tmpfs(t, m.root+"/small", 34<<20)
	m.sh("head -c 24M /dev/zero >small/ballast")
	m.sc("snapshot")
	fails := func(want string, args ...string) {
		t.Helper()
		if output, err := m.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("want %q, got %v: %s", want, err, output)
		}
	}
	fails("sc: write to "+m.root+"/small/far: no space left", "push", m.root+"/small/far", "--plaintext")
	m.sh("rm -r small/far")
	signer := printedSigner.FindString(m.sc("push", m.root+"/far", "--plaintext"))
	pull := []string{"--home", m.root + "/small/home", "pull", m.root + "/far", "--signer", signer}
	fails("free some space", pull...)
	m.sh("rm small/ballast")
	m.sc(pull...)
}
