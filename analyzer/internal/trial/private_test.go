package trial

import (
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

const (
	tunnel = "mkdir -p etc/wireguard; (umask 077; echo PrivateKey = former-key >etc/wireguard/wg0.conf)"
	rekey  = "echo PrivateKey = broken >etc/wireguard/wg0.conf"
)

// wantOnlyCopy checks that the former key is in the tunnel's file, or else nowhere, and in no store.
func (f *fixture) wantOnlyCopy(inPlace bool) {
	f.Helper()
	want := ""
	if inPlace {
		want = "./etc/wireguard/wg0.conf"
	}
	if got := strings.TrimSpace(f.sh("grep -rl former-key . || :; find . -name " + vaultName)); got != want {
		f.Fatalf("the key is in:\n%s", got)
	}
	f.with(func(mgr *Manager) {
		v, err := mgr.Engine.Machine.Home.Read()
		systest.Must(f, err)
		defer v.Close()
		e, err := v.At("/etc/wireguard/wg0.conf", v.Last())
		systest.Must(f, err)
		if content, _ := v.Content(e); len(content) > 0 {
			f.Fatalf("the store has %q", content)
		}
	})
}

func TestFingerprintOnlyFilesAreReverted(t *testing.T) {
	for name, change := range map[string]string{
		"edited":            rekey + "; chmod 644 etc/wireguard/wg0.conf",
		"emptied":           ": >etc/wireguard/wg0.conf",
		"created":           "echo PrivateKey = new >etc/wireguard/wg1.conf; mkdir etc/ssh; echo new >etc/ssh/ssh_host_rsa_key",
		"directory deleted": "rm -rf etc/wireguard",
		"without the store": rekey + "; " + hideStore,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.sh(tunnel)
			before := f.picture()
			f.arm(Spec{})
			f.sh(change)
			f.abort()
			f.wantPicture(before)
			if left := f.sh("find . -name " + vaultName); left != "" {
				t.Errorf("not erased: %s", left)
			}
			f.sh("if [ -e var.away ]; then " + showStore + "; fi")
			f.finishDue()
			f.wantEnded(Aborted, before)
			f.wantOnlyCopy(true)
		})
	}
}

// History hashes the first file, and knows the second only by its size and time.
func TestOversizedFilesAreReverted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const sums = "cksum etc/large etc/huge"
	before := f.sh("echo large >etc/large; echo huge >etc/huge; truncate -s 9M etc/large; truncate -s 65M etc/huge; " + sums)
	f.arm(Spec{})
	f.sh("echo more >>etc/large; rm etc/huge")
	if end := f.abort().End; end.Troubled() || end.Paths != 2 || len(end.Displaced) != 1 {
		t.Errorf("got %+v", end)
	}
	if after := f.sh(sums); after != before {
		t.Errorf("got:\n%s\nwant:\n%s", after, before)
	}
}

func TestDamagedPrivateCopyIsNotPutBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sh(tunnel)
	f.arm(Spec{})
	f.sh(rekey + "; sed -i s/former/rotten/ ." + Dir + "/" + vaultName + "/*")
	if end := f.abort().End; !end.Troubled() {
		t.Errorf("got %+v", end)
	}
	f.sh("grep -q broken etc/wireguard/wg0.conf")
}

// withKeysApart gives the tunnel's directory a filesystem of its own.
func withKeysApart(f *fixture) {
	f.Helper()
	systest.NeedRoot(f)
	f.sh("mkdir etc/wireguard; mount -t tmpfs -o size=1m keys etc/wireguard")
	f.Cleanup(func() { f.sh("umount etc/wireguard") })
	f.sh(tunnel)
}

func TestPrivateCopyStaysOnItsOwnFilesystem(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	withKeysApart(f)
	before := f.picture()
	f.arm(Spec{})
	if strayed := f.sh("find . -xdev -type f -exec grep -l former-key {} + || :"); strayed != "" {
		t.Errorf("the key is in %s", strayed)
	}
	f.sh(rekey)
	displaced := f.abort().End.Displaced
	if len(displaced) != 1 {
		t.Fatalf("displaced: %+v", displaced)
	}
	f.sh("grep -q broken ." + string(displaced[0].Detail) + "; rm -r etc/wireguard/.displaced*")
	f.wantEnded(Aborted, before)
	f.wantOnlyCopy(true)
}

func TestPrivateCopiesAreErasedAfterAnyKill(t *testing.T) {
	for _, role := range []string{"try", "commit", "abort"} {
		t.Run(role, func(t *testing.T) {
			everyStep(t, 3, func(f *fixture, step int) bool {
				if step == 0 {
					withKeysApart(f)
					f.arm(Spec{}) // so that there is a store to look in
					f.abort()
				}
				f.sh(tunnel)
				if role != "try" {
					f.arm(Spec{})
					f.sh(rekey)
				}
				killed := f.killedAt(role, step)
				f.finishDue()
				if f.latest().State == Open {
					f.abort()
				}
				f.wantOnlyCopy(role != "commit")
				return killed
			})
		})
	}
}

func TestPrivateCopyOutlastsAPowerCutButNotTheTrial(t *testing.T) {
	t.Parallel()
	disk := systest.NewDisk(t, "ext4", 64<<20)
	f := newFixtureIn(t, disk.Dir)
	f.sh(tunnel + "; sync -f .")
	f.arm(Spec{})
	disk.CutPower(t)
	disk.Reboot(t)
	f.sh("rm -rf etc/wireguard")
	f.abort()
	disk.CutPower(t)
	disk.Reboot(t)
	f.wantOnlyCopy(true)
}
