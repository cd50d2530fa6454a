package scan_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

type fixture struct {
	*testing.T
	root    string
	scanner *scan.Scanner
}

func newFixture(t *testing.T, script string) *fixture {
	t.Helper()
	root := systest.Root(t, nil)
	systest.Shell(t, root, script)
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	return &fixture{t, root, scan.New(m)}
}

// record runs a script, then a recording, and returns the new entries.
func (f *fixture) record(script string, recording scan.Recording) (written []entry.Entry, result scan.Result) {
	f.Helper()
	systest.Shell(f, f.root, script)
	w, err := f.scanner.Machine.Lease(store.LeaseOptions{Patience: time.Minute})
	systest.Must(f, err)
	defer w.Close()
	_, err = f.scanner.Machine.LoadRules(&w.View)
	systest.Must(f, err)
	recording.Announce = func(entries []entry.Entry) { written = append(written, entries...) }
	result, err = f.scanner.Record(w, recording)
	systest.Must(f, err)
	return written, result
}

// expect runs a script and a scan of the whole scope, which must add just these entries.
func (f *fixture) expect(script string, want ...string) []entry.Entry {
	f.Helper()
	written, _ := f.record(script, scan.Recording{})
	var got []string
	for _, e := range written {
		got = append(got, fmt.Sprintf("%s %v %s", e.Path, e.Kind, e.What))
	}
	if !slices.Equal(got, want) {
		f.Fatalf("after %q:\n got %q\nwant %q", script, got, want)
	}
	return written
}

func (f *fixture) baseline() { f.record("", scan.Recording{}) }

func TestEachKindOfChangeGetsOneEntry(t *testing.T) {
	f := newFixture(t, "echo a >etc/a; ln -s a etc/l; mkfifo etc/pipe; echo x >etc/a~")
	f.expect("", "/etc dir first seen", "/etc/a file first seen", "/etc/l link first seen")
	f.expect("touch etc/a")
	f.expect("echo b >etc/a", "/etc/a file changed")
	f.expect("chmod 600 etc/a", "/etc/a file mode 0644->0600")
	f.expect("rm etc/l; mkdir etc/l; : >etc/l/x", "/etc/l dir changed", "/etc/l/x deleted did not exist", "/etc/l/x file created")
	f.expect("rm -r etc/l; ln -s / etc/l", "/etc/l link changed", "/etc/l/x deleted deleted")
	f.expect("rm etc/a; mkfifo etc/a", "/etc/a deleted deleted")
	f.expect("rm etc/a; : >etc/a", "/etc/a file created")
}

func TestAbsenceIsProvenOnlySinceTheRulesCoveredThePath(t *testing.T) {
	f := newFixture(t, "mkdir etc/smartconfig; echo 'exclude /etc/hidden*' >etc/smartconfig/scope")
	f.baseline()
	f.expect("echo x >etc/hidden")
	widened := f.expect(": >etc/smartconfig/scope", "/etc/hidden file first seen", "/etc/smartconfig/scope file changed")
	written := f.expect("echo y >etc/hidden2; echo z >etc/plain",
		"/etc/hidden2 deleted did not exist", "/etc/hidden2 file created", "/etc/plain deleted did not exist", "/etc/plain file created")
	if got, want := written[0].AbsentSince, widened[1].ID; got != want {
		t.Errorf("hidden2 is absent since %v, want %v", got, want)
	}
	if got := written[2].AbsentSince; got != 3 {
		t.Errorf("plain is absent since %v, want the baseline's end, 3", got)
	}
}

func TestPathTurnedAwayByTheBaselineIsNotTakenForNew(t *testing.T) {
	f := newFixture(t, "echo a >etc/refused; echo b >etc/busy")
	f.record("", scan.Recording{
		Admit:     func(d *store.Delta) bool { return d.Path() != "/etc/refused" },
		Unsettled: func() []string { return []string{"/etc/busy", "/etc/mid-rename"} },
	})
	f.expect(": >etc/mid-rename", "/etc/busy file first seen", "/etc/mid-rename file first seen", "/etc/refused file first seen")
}

func TestPathThatIsNewWhileTheScopeChangesIsStillKnownToBe(t *testing.T) {
	f := newFixture(t, "mkdir etc/smartconfig; echo 'exclude /etc/hidden' >etc/smartconfig/scope; : >etc/hidden")
	f.baseline()
	f.record(": >etc/smartconfig/scope; : >etc/busy", scan.Recording{
		Unsettled: func() []string { return []string{"/etc/busy", "/etc/hidden", "/etc/mid-rename"} },
	})
	f.expect(": >etc/mid-rename", "/etc/busy deleted did not exist", "/etc/busy file created", "/etc/hidden file first seen",
		"/etc/mid-rename deleted did not exist", "/etc/mid-rename file created")
}

func TestNewExcludeDeletesNothing(t *testing.T) {
	f := newFixture(t, "mkdir etc/smartconfig etc/d; echo x >etc/d/x; : >etc/smartconfig/scope")
	f.baseline()
	f.expect("echo 'exclude /etc/d' >etc/smartconfig/scope", "/etc/smartconfig/scope file changed")
	f.expect("echo y >etc/d/x; echo nonsense >etc/smartconfig/scope", "/etc/smartconfig/scope file changed")
	f.expect("rm etc/smartconfig/scope", "/etc/smartconfig/scope deleted deleted")
}

func TestCopyOfASecretIsNeverStored(t *testing.T) {
	f := newFixture(t, "mkdir etc/wireguard; echo s3cret >etc/wireguard/wg0.conf; cp etc/wireguard/wg0.conf etc/a-copy")
	f.scanner.Limits.BatchPaths = 1
	f.expect("", "/etc/wireguard/wg0.conf fingerprint first seen", "/etc dir first seen",
		"/etc/a-copy fingerprint first seen", "/etc/wireguard dir first seen")
	f.expect("mv etc/a-copy etc/b", "/etc/a-copy deleted deleted", "/etc/b deleted did not exist", "/etc/b fingerprint created")
}

func TestLoginKeysAreRecordedWithinTheirLimit(t *testing.T) {
	f := newFixture(t, "echo 'u:x:1000:1000::/home/u:/bin/sh' >etc/passwd; mkdir -p var/home/u; ln -s /var/home home")
	f.baseline()
	f.expect("mkdir var/home/u/.ssh; cd var/home/u/.ssh; echo key >authorized_keys; echo no >id_rsa; truncate -s 1T rc",
		"/home/u/.ssh deleted did not exist", "/home/u/.ssh dir created",
		"/home/u/.ssh/authorized_keys deleted did not exist", "/home/u/.ssh/authorized_keys file created",
		"/home/u/.ssh/rc deleted did not exist", "/home/u/.ssh/rc fingerprint created")
	f.expect("cd var/home/u; mv .ssh real; ln -s real .ssh",
		"/home/u/.ssh link changed", "/home/u/.ssh/authorized_keys deleted deleted", "/home/u/.ssh/rc deleted deleted")
}

func TestUnmountedFilesystemIsNotDeleted(t *testing.T) {
	f := newFixture(t, "mkdir -p boot disk/grub; echo menu >disk/grub/grub.cfg")
	f.expect("", "/etc dir first seen")
	systest.Bind(t, f.root+"/disk", f.root+"/boot")
	f.expect("", "/boot/grub dir first seen", "/boot/grub/grub.cfg file first seen")
	systest.Must(t, unix.Unmount(f.root+"/boot", 0))
	if written, result := f.record("", scan.Recording{}); len(written) > 0 || !slices.Equal(result.Away, []string{"/boot"}) {
		t.Fatalf("with /boot unmounted: wrote %v, away %v", written, result.Away)
	}
	systest.Bind(t, f.root+"/disk", f.root+"/boot")
	f.expect(": >boot/grub/custom.cfg", "/boot/grub/custom.cfg deleted did not exist", "/boot/grub/custom.cfg file created")

	systest.Must(t, unix.Unmount(f.root+"/boot", 0))
	f.expect("cp -a disk/grub boot; rm boot/grub/custom.cfg; echo '/dev/x /boot/ ext4' >etc/fstab",
		"/etc/fstab deleted did not exist", "/etc/fstab file created")
	f.expect(": >etc/fstab", "/boot/grub/custom.cfg deleted deleted", "/etc/fstab file changed")
}

func TestFailedDiskIsATroubleAndItsMountPointIsRemembered(t *testing.T) {
	f := newFixture(t, "mkdir boot")
	disk := systest.NewDisk(t, "xfs", 320<<20)
	systest.Shell(t, disk.Dir, "mkdir grub; echo menu >grub/grub.cfg")
	systest.Bind(t, disk.Dir, f.root+"/boot")
	f.expect("", "/boot/grub dir first seen", "/boot/grub/grub.cfg file first seen", "/etc dir first seen")

	disk.CutPower(t)
	written, result := f.record("", scan.Recording{})
	if len(written) > 0 || len(result.Away) > 0 || len(result.Troubles) != 1 || !errors.Is(result.Troubles[0].Err, unix.EIO) {
		t.Fatalf("with /boot failed: wrote %v, away %v, troubles %v", written, result.Away, result.Troubles)
	}
	systest.Must(t, unix.Unmount(f.root+"/boot", 0))
	if written, result := f.record("", scan.Recording{}); len(written) > 0 || !slices.Equal(result.Away, []string{"/boot"}) {
		t.Fatalf("with /boot then unmounted: wrote %v, away %v", written, result.Away)
	}
}

func TestTrustedStampsStillShowAnEditThatKeepsSizeAndTime(t *testing.T) {
	t.Run("whole scope", func(t *testing.T) { testTrustedStamps(t, nil) })
	t.Run("named trees", func(t *testing.T) { testTrustedStamps(t, scan.Named([]string{"/etc", "/etc/d", "/boot/grub"})) })
}

func testTrustedStamps(t *testing.T, targets []scan.Target) {
	t.Helper()
	f := newFixture(t, "echo aaa >etc/a; echo bbb >etc/b")
	pending := func() (paths []string) {
		v, err := f.scanner.Machine.Home.Read()
		systest.Must(t, err)
		defer v.Close()
		survey, err := f.scanner.Survey(v, scan.Request{Targets: targets, TrustStamps: true})
		systest.Must(t, err)
		deltas, err := survey.Next(v)
		systest.Must(t, err)
		for _, d := range deltas {
			paths = append(paths, d.Path())
		}
		return paths
	}
	cacheStamps := func() {
		systest.Eventually(t, "every stamp is cached", func() bool {
			f.baseline()
			return len(pending()) == 0
		})
	}
	cacheStamps()
	systest.Shell(t, f.root, "touch -r etc/a ref; echo AAA >etc/a; touch -r ref etc/a")
	if got := pending(); !slices.Equal(got, []string{"/etc/a"}) {
		t.Errorf("read %q, want only the edited file", got)
	}
	for script, want := range map[string]string{
		"mkdir -p etc/d/e; : >etc/d/e/new": "/etc/d/e/new", "rm etc/b": "/etc/b", "mkdir -p boot/grub": "/boot/grub",
	} {
		cacheStamps()
		if systest.Shell(t, f.root, script); !slices.Contains(pending(), want) {
			t.Errorf("after %q, read only %q", script, pending())
		}
	}

	// A directory's stamp vouches for nothing that was turned away, or that other rules left out.
	f.record("mkdir etc/smartconfig; echo 'exclude /etc/d/hidden' >etc/smartconfig/scope; : >etc/d/hidden", scan.Recording{})
	cacheStamps()
	staysPending := func(path string) {
		for range 5 {
			if got := pending(); !slices.Contains(got, path) {
				t.Fatalf("read only %q", got)
			}
			f.record("sleep 0.01", scan.Recording{Admit: func(d *store.Delta) bool { return d.Path() != path }})
		}
	}
	f.record(": >etc/smartconfig/scope", scan.Recording{Targets: []scan.Target{{Path: "/etc/a"}}})
	staysPending("/etc/d/hidden")
	cacheStamps()
	systest.Shell(t, f.root, ": >etc/d/known-to-be-new")
	staysPending("/etc/d/known-to-be-new")
}

func TestLimitsAreNamed(t *testing.T) {
	f := newFixture(t, "mkdir -p etc/a/b/c; : >etc/a/b/c/deep")
	f.scanner.Limits.Depth = 3
	_, result := f.record("", scan.Recording{})
	if len(result.Troubles) != 1 || !strings.Contains(result.Troubles[0].Err.Error(), "/etc/a/b/c: deeper than the limit of 3") {
		t.Errorf("troubles: %v", result.Troubles)
	}
	f.scanner.Limits = scan.DefaultLimits
	f.expect("", "/etc/a/b/c dir first seen", "/etc/a/b/c/deep file first seen")

	f.scanner.Limits.Paths = 2
	v, err := f.scanner.Machine.Home.Read()
	systest.Must(t, err)
	defer v.Close()
	if _, err := f.scanner.Survey(v, scan.Request{}); err == nil || !strings.Contains(err.Error(), "limit of 2 paths") {
		t.Errorf("survey: %v", err)
	}
}

func TestHomeInsideARootIsRefusedBeforeAnythingIsCreated(t *testing.T) {
	root := systest.Root(t, nil)
	systest.Shell(t, root, "ln -s etc elsewhere")
	m, err := machine.Open(root, root+"/elsewhere/new/home")
	systest.Must(t, err)
	defer m.Close()
	if _, err := m.Lease(store.LeaseOptions{}); err == nil || !strings.HasSuffix(err.Error(), "is inside watched root /etc") {
		t.Errorf("lease: %v", err)
	}
	if made, _ := os.ReadDir(root + "/etc"); len(made) > 0 {
		t.Errorf("created %v", made)
	}
}

func TestScanThatGivesWayRecordsNothingOverTheOtherWritersEntry(t *testing.T) {
	f := newFixture(t, "for name in a b c d; do echo old >etc/$name; done")
	f.scanner.Limits.BatchPaths = 3
	m := f.scanner.Machine
	w, err := m.Lease(store.LeaseOptions{Patience: time.Minute})
	systest.Must(t, err)
	defer w.Close()
	other := make(chan error, 1)
	// The other writer goes between the first batch and the second, which has /etc/d.
	overtake := sync.OnceFunc(func() {
		go func() {
			theirs, err := m.Lease(store.LeaseOptions{Patience: time.Minute})
			if err == nil {
				defer theirs.Close()
				err = os.WriteFile(f.root+"/etc/d", []byte("new\n"), 0o644)
			}
			if err == nil {
				_, err = scan.New(m).Record(theirs, scan.Recording{Targets: scan.Named([]string{"/etc/d"})})
			}
			other <- err
		}()
		systest.Eventually(t, "the other writer waits", w.Wanted)
	})
	_, err = f.scanner.Record(w, scan.Recording{Announce: func([]entry.Entry) { overtake() }})
	systest.Must(t, err)
	w.Close()
	systest.Must(t, <-other)
	f.expect("")
}
