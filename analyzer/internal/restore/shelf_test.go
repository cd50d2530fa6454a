package restore_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// sumOf names the content of a file, or of all the files in a tree.
func (f *fixture) sumOf(path string) string {
	f.Helper()
	return f.sh("find ." + path + " -type f | sort | xargs cat | cksum")
}

// expectShelved checks that a path's former content is in one private place outside /etc.
func (f *fixture) expectShelved(displaced []restore.Displaced, path, sum string) {
	f.Helper()
	if len(displaced) != 1 || displaced[0].Path != path || entry.Within(displaced[0].To, "/etc") {
		f.Fatalf("displaced: %v", displaced)
	}
	if got := f.sumOf(displaced[0].To); got != sum {
		f.Fatalf("%s has the sum %s, want %s", displaced[0].To, got, sum)
	}
	dir, _ := entry.Split(displaced[0].To)
	f.expectOutput("stat -c %a ."+dir+"; find etc -name '*sc-tmp*'", "700")
}

func (f *fixture) expectNoKeyInStore() {
	f.Helper()
	f.view(func(v *store.View) {
		for e, err := range v.Entries(store.Always, store.OldestFirst) {
			systest.Must(f, err)
			if e.Kind != entry.File {
				continue
			}
			content, err := v.Content(e)
			systest.Must(f, err)
			if strings.Contains(string(content), "PRIVATE KEY") {
				f.Fatalf("entry %v of %s holds a key", e.ID, e.Path)
			}
		}
	})
}

func TestStoredVersionReplacesWhatHistoryCannotKeep(t *testing.T) {
	damages := map[string]string{
		"key appended":   privateKey + " >>etc/x",
		"zeroed in part": "head -c 4096 /dev/zero >>etc/x",
		"oversized":      "truncate -s 9M etc/x",
		"huge":           "truncate -s 70M etc/x",
		"excluded below": "rm etc/x; mkdir -p etc/x/.git; echo mine >etc/x/.git/HEAD",
		"key below":      "rm etc/x; mkdir -p etc/x/y; : >etc/x/z; " + privateKey + " >etc/x/y/k",
	}
	for name, damage := range damages {
		for _, way := range []string{"entry", "point", "undo", "undo unrecorded"} {
			t.Run(name+"/"+way, func(t *testing.T) {
				f := newFixture(t, "echo plain >etc/x; chmod 440 etc/x")
				plain, point := f.newest("/etc/x"), f.point()
				f.sh("chmod u+w etc/x; " + damage + "; chmod u-w etc/x; [ -f etc/x ] || chmod 755 etc/x")
				if way != "undo unrecorded" {
					f.record()
				}
				sum := f.sumOf("/etc/x")
				selector := restore.UndoPath("/etc")
				switch way {
				case "entry":
					selector = restore.Entry(plain)
				case "point":
					selector = restore.At(point, nil)
				}
				outcome := f.restore(selector, plainly)
				f.expectOutput("cat etc/x; stat -c %a etc/x", "plain\n440")
				f.expectShelved(outcome.Displaced, "/etc/x", sum)
				f.expectRecorded()
				f.expectNoKeyInStore()
			})
		}
	}
}

func TestZeroedAccountFileComesBackUnnamed(t *testing.T) {
	for _, damage := range []string{"head -c 30 /dev/zero >etc/shadow", "head -c 30 /dev/zero >>etc/shadow"} {
		f := newFixture(t, server)
		point := f.point()
		f.change(damage)
		f.restore(restore.At(point, nil), plainly)
		f.expectOutput("cat etc/shadow", "root:$6$old:1::::::")
	}
}

func TestKeyThatReplacedAPlaceholderGoesOnlyWhenNamed(t *testing.T) {
	f := newFixture(t, "echo 'put the key here' >etc/site.pem")
	point := f.point()
	f.change(privateKey + " >etc/site.pem")
	sum := f.sumOf("/etc/site.pem")
	outcome := f.restore(restore.At(point, nil), plainly)
	if len(outcome.Steps) != 0 || len(outcome.Kept) != 1 || outcome.Kept[0].Reason != restore.Credential {
		t.Fatalf("steps %v, kept %v", outcome.Steps, outcome.Kept)
	}
	outcome = f.restore(restore.At(point, []string{"/etc/site.pem"}), plainly)
	f.expectOutput("cat etc/site.pem", "put the key here")
	f.expectShelved(outcome.Displaced, "/etc/site.pem", sum)
}

func TestStoredVersionComesBackThoughACopyOfItCountsAsSecret(t *testing.T) {
	f := newFixture(t, "echo plain >etc/x; chmod 600 etc/x")
	plain := f.newest("/etc/x")
	f.change("cp -p etc/x etc/copy.key; echo other >etc/x")
	f.restore(restore.Entry(plain), plainly)
	f.expectOutput("cat etc/x", "plain")
}

func TestSuppliedKeyGoesBackWithoutEnteringTheStore(t *testing.T) {
	f := newFixture(t, privateKey+" >etc/k")
	was, content := f.newest("/etc/k"), f.sh("cat etc/k")
	f.change("echo broken >>etc/k; " + privateKey + " >etc/new")
	former := func(_ *store.View, d *store.Delta) restore.Former {
		if d.Path() == was.Path {
			return restore.Former{Entry: was, Content: []byte(content)}
		}
		return restore.Former{Entry: entry.Entry{Path: d.Path()}, RemoveUnstored: true}
	}
	outcome := f.restore(restore.Revert(scan.Exactly("/etc/k", "/etc/new"), func(string) bool { return true }, former), plainly)
	f.expectOutput("ls -A etc; cat etc/k", "k\n"+strings.TrimSpace(content))
	if len(outcome.Displaced) != 2 {
		t.Errorf("displaced: %v", outcome.Displaced)
	}
	f.expectRecorded()
	f.expectOutput("cat var/lib/smartconfig/objects/* | grep -ac MIIEvQ || true", "0")
}

func TestKillAtAnyStepLosesNothingThatHistoryCannotKeep(t *testing.T) {
	const baseline, damage = "echo plain >etc/a; echo 1 >etc/b", privateKey + " >>etc/a; echo 2 >etc/b"
	var phases []restore.Phase
	f := newFixture(t, baseline)
	point := f.point()
	f.change(damage)
	f.checkpoint = collectPhases(&phases)
	f.restore(restore.At(point, nil), plainly)
	for step := range slices.Index(phases, restore.Recorded) {
		f := newFixture(t, baseline)
		point := f.point()
		f.change(damage)
		sum := f.sumOf("/etc/a")
		f.kill(point, step)
		f.recover()
		if f.sumOf("/etc/a") == sum {
			f.expectOutput("cat etc/b; find . -name '*sc-tmp*'", "2")
			continue
		}
		f.expectOutput("cat etc/a etc/b", "plain\n1")
		f.expectShelved(f.recoveries[0].Displaced, "/etc/a", sum)
		f.expectRecorded()
	}
}

func TestPowerCutAtAnyStepLosesNothingThatHistoryCannotKeep(t *testing.T) {
	disk := systest.NewDisk(t, "ext4", 32<<20)
	f := newFixtureIn(t, disk.Dir, "echo plain >etc/a; echo 1 >etc/b")
	point := f.point()
	damage := func() (sum string) {
		f.change("rm -rf .displaced.*; echo plain >etc/a; echo 2 >etc/b; " + privateKey + " >>etc/a; sync -f .")
		return f.sumOf("/etc/a")
	}
	var phases []restore.Phase
	damage()
	f.checkpoint = collectPhases(&phases)
	f.restore(restore.At(point, nil), plainly)
	for step := range 2 * len(phases) {
		sum := damage()
		f.checkpoint = atStep(step/2, func() {
			// The filesystem's own journal may reach the disk at any moment.
			if step%2 == 1 {
				f.sh("echo >var/noise; sync var/noise")
			}
			disk.CutPower(t)
		})
		_, _ = f.try(restore.At(point, nil), plainly) // Its disk is gone.
		disk.Reboot(t)
		f.checkpoint = nil
		f.recover()
		if f.sumOf("/etc/a") == sum {
			f.expectOutput("cat etc/b; find . -name '*sc-tmp*'", "2")
			continue
		}
		f.expectOutput("cat etc/a etc/b; find etc -name '*sc-tmp*'", "plain\n1")
		f.expectOutput("cat .displaced.*/* | cksum", strings.TrimSpace(sum))
		f.expectRecorded()
	}
	f.expectNoKeyInStore()
}

func TestUnreadableFileInTheWayIsSetAside(t *testing.T) {
	if os.Geteuid() == 0 && os.Getenv("CANNOT_READ_ALL") == "" {
		// Root reads any file, so the test is run again without that power.
		systest.NeedTools(t, "setpriv")
		again := exec.Command("setpriv", "--bounding-set=-dac_override,-dac_read_search", os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "CANNOT_READ_ALL=1")
		output, err := again.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	f := newFixture(t, "echo plain >etc/x")
	plain := f.newest("/etc/x")
	f.sh("echo closed >etc/x")
	sum := f.sumOf("/etc/x")
	f.sh("chmod 0 etc/x")
	outcome := f.restore(restore.Entry(plain), plainly)
	f.expectOutput("cat etc/x; chmod u+r .displaced.*/*", "plain")
	f.expectShelved(outcome.Displaced, "/etc/x", sum)
}

func TestPolicyThatCannotComeBackHasItsRebuildOffered(t *testing.T) {
	const policy = "/etc/selinux/targeted/policy/policy.33"
	f := newFixture(t, "mkdir -p etc/selinux/targeted/policy; truncate -s 9M ."+policy)
	point := f.point()
	f.change("rm -r etc/selinux")
	outcome := f.restore(restore.At(point, nil), plainly, policy)
	if got := restore.Remedies(outcome.Leftovers); !slices.Equal(got, []string{"semodule -B"}) {
		t.Errorf("remedies: %q", got)
	}
}

func TestFailureHalfwayBringsBackWhatWasShelved(t *testing.T) {
	f := newFixture(t, "echo plain >etc/a; echo 1 >etc/b")
	point := f.point()
	f.change(privateKey + " >>etc/a; echo 2 >etc/b")
	before := f.picture()
	f.once(restore.Placed, "rm etc/.b.sc-tmp-*")
	_, err := f.try(restore.At(point, nil), plainly)
	if err == nil || !strings.Contains(err.Error(), "every path was left as it was") {
		t.Fatalf("got %v", err)
	}
	f.expect(before)
}

func TestShelfIsOnThePathsOwnFilesystemEvenWithoutAFreeInode(t *testing.T) {
	root := systest.Root(t, nil)
	systest.Tmpfs(t, root+"/etc", 1<<20)
	f := newFixtureIn(t, root, "mkdir etc/conf.d; echo plain >etc/conf.d/x")
	plain := f.newest("/etc/conf.d/x")
	f.change(privateKey + " >>etc/conf.d/x")
	// The top, conf.d, x and the staged file take the four inodes.
	f.sh("mount -o remount,nr_inodes=4 " + root + "/etc")
	outcome := f.restore(restore.Entry(plain), plainly)
	to := outcome.Displaced[0].To
	f.expectOutput("ls -A etc/conf.d; dirname "+to+"; stat -c %a ."+to+"; grep -c PRIVATE ."+to, "x\n/etc\n600\n2")
	f.expectRecorded()
}

func TestRestoreWithoutAStoreLeavesNothingBesideThePaths(t *testing.T) {
	f := newFixture(t, "mkdir etc/conf.d; echo good >etc/conf.d/x")
	good := f.newest("/etc/conf.d/x")
	f.sh("echo bad >etc/conf.d/x")
	sum := f.sumOf("/etc/conf.d/x")
	outcome := f.restore(restore.Entry(good), restore.Options{NoRecord: true})
	f.expectShelved(outcome.Displaced, "/etc/conf.d/x", sum)
}
