package restore_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

var everyStep = flag.Bool("every-step", false, "interrupt the 200-path restore at every step, not at a sample")

// mixedChange makes a baseline and a change that touch 10 paths a directory, in every way.
func mixedChange(dirs int) (baseline, change string) {
	each := fmt.Sprintf(`for d in $(seq %d); do mkdir -p etc/$d; cd etc/$d; %%s; cd ../..; done`, dirs)
	return fmt.Sprintf(each, `mkdir tree; for f in edited mode deleted tree/leaf kind; do echo old $d $f >$f; done; ln -s old link`),
		fmt.Sprintf(each, `echo new $d >edited; chmod 604 mode; rm -r deleted tree kind; ln -sf new link
			mkdir kind extra; echo new >kind/inside; echo new $d >extra/file`)
}

// TestMain lets the test binary be the restore that is killed.
func TestMain(m *testing.M) {
	var (
		point entry.ID
		step  int
	)
	if _, err := fmt.Sscan(os.Getenv("KILL_AT"), &point, &step); err != nil {
		os.Exit(m.Run())
	}
	f := &fixture{T: &testing.T{}, root: os.Getenv("KILL_ROOT")}
	f.checkpoint = atStep(step, func() {
		_ = unix.Kill(os.Getpid(), unix.SIGKILL)
		select {}
	})
	if _, err := f.try(restore.At(point, nil), plainly); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// atStep returns a checkpoint that calls stop when it is passed for the nth time, from 0.
func atStep(n int, stop func()) func(restore.Phase) {
	var mu sync.Mutex
	return func(restore.Phase) {
		mu.Lock()
		defer mu.Unlock()
		if n--; n == -1 {
			stop()
		}
	}
}

// collectPhases returns a checkpoint that notes each phase that is passed.
func collectPhases(phases *[]restore.Phase) func(restore.Phase) {
	var mu sync.Mutex
	return func(phase restore.Phase) {
		mu.Lock()
		defer mu.Unlock()
		*phases = append(*phases, phase)
	}
}

// kill restores to a point in another process, which dies at a step.
func (f *fixture) kill(point entry.ID, step int) {
	f.Helper()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), fmt.Sprintf("KILL_AT=%v %d", point, step), "KILL_ROOT="+f.root)
	if output, err := child.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		f.Fatalf("step %d: the restore ended with %v: %s", step, err, output)
	}
}

func (f *fixture) recover() {
	f.Helper()
	f.withEngine(func(e *restore.Engine) { systest.Must(f, e.Recover(false)) })
}

// crashes is a machine that goes back and forth between two states.
type crashes struct {
	*fixture
	good, bad         entry.ID
	restored, changed picture
	phases            []restore.Phase // of a whole restore
}

func newCrashes(t *testing.T, root string, dirs int) *crashes {
	t.Helper()
	baseline, change := mixedChange(dirs)
	c := &crashes{fixture: newFixtureIn(t, root, baseline)}
	c.good, c.restored = c.point(), c.picture()
	c.sh(change)
	c.bad, c.changed = c.point(), c.picture()
	c.checkpoint = collectPhases(&c.phases)
	if outcome := c.restore(restore.At(c.good, nil), plainly); len(outcome.Steps) != 10*dirs {
		t.Fatalf("the plan has %d steps", len(outcome.Steps))
	}
	c.checkpoint = nil
	c.restore(restore.At(c.bad, nil), plainly)
	c.sh("sync -f .")
	return c
}

// steps returns every step, or else the first and last of each phase.
func (c *crashes) steps(all bool) (steps []int) {
	for i, phase := range c.phases {
		if all || slices.Index(c.phases, phase) == i || !slices.Contains(c.phases[i+1:], phase) {
			steps = append(steps, i)
		}
	}
	c.Logf("interrupting at %d of %d steps", len(steps), len(c.phases))
	return steps
}

// check recovers, demands one side and an exact history, and goes back to the changed state.
func (c *crashes) check(step int) {
	c.Helper()
	c.checkpoint, c.recoveries = nil, nil
	c.recover()
	side, want := restore.Old, c.changed
	if len(c.picture().differences(c.changed)) > 0 || c.phases[step] == restore.Recorded {
		side, want = restore.New, c.restored
	}
	if lines := c.picture().differences(want); len(lines) > 0 {
		c.Fatalf("after step %d, %s, the paths are on neither side: %v", step, c.phases[step], lines[:min(len(lines), 5)])
	}
	for _, recovery := range c.recoveries {
		if recovery.Side != side || len(recovery.Leftovers) > 0 {
			c.Fatalf("after step %d, %s, all is %s, but the report is %+v", step, c.phases[step], side, recovery)
		}
	}
	c.expectRecorded()
	if side == restore.New {
		c.restore(c.undoOf(c.newest("/etc/1/edited").Set), plainly)
		c.expect(c.changed)
	}
}

// The small plan syncs file by file, and the large one whole filesystems.
func eachSize(t *testing.T, test func(t *testing.T, dirs int, all bool)) {
	t.Helper()
	t.Run("10 paths", func(t *testing.T) { test(t, 1, true) })
	t.Run("200 paths", func(t *testing.T) { test(t, 20, *everyStep) })
}

func TestKillAtAnyStepEndsAllOldOrAllNew(t *testing.T) {
	eachSize(t, func(t *testing.T, dirs int, all bool) {
		t.Helper()
		c := newCrashes(t, systest.Root(t, nil), dirs)
		for _, step := range c.steps(all) {
			c.kill(c.good, step)
			c.check(step)
		}
	})
}

func TestKillOnAFullBootEndsAllOldOrAllNew(t *testing.T) {
	const (
		good = "seq 9000 >boot/grub/grub.cfg; seq 5000 >boot/grub/custom.cfg"
		bad  = "echo bad >boot/grub/grub.cfg; rm -f boot/grub/custom.cfg"
		show = "cksum $(find boot/grub -type f | sort)"
	)
	root := systest.Root(t, nil)
	systest.Bind(t, systest.NewDisk(t, "ext4", 32<<20).Dir, root+"/boot")
	hog := systest.NewHog(t, root+"/boot", systest.Blocks)
	f := newFixtureIn(t, root, "mkdir boot/grub; "+good)
	point, restored := f.point(), f.sh(show)
	f.change(bad)
	changed := f.sh(show)
	var phases []restore.Phase
	f.checkpoint = collectPhases(&phases)
	f.restore(restore.At(point, nil), plainly)
	f.checkpoint = nil

	for step, phase := range phases {
		hog.Free(t)
		f.change(bad)
		hog.Fill(t)
		f.kill(point, step)
		hog.Fill(t)
		f.recover()
		if now := f.sh(show); now != restored && now != changed {
			t.Fatalf("after step %d, %s, the files are on neither side:\n%s", step, phase, now)
		}
		f.expectRecorded()
	}
}

func TestPowerCutAtAnyStepEndsAllOldOrAllNew(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs"} {
		t.Run(fstype, func(t *testing.T) {
			eachSize(t, func(t *testing.T, dirs int, all bool) {
				t.Helper()
				disk := systest.NewDisk(t, fstype, 400<<20)
				c := newCrashes(t, disk.Dir, dirs)
				for _, step := range c.steps(all && (fstype == "ext4" || *everyStep)) {
					c.checkpoint = atStep(step, func() {
						// The filesystem's own journal may reach the disk at any moment.
						if step%2 == 1 {
							c.sh("echo >var/noise; sync var/noise")
						}
						disk.CutPower(t)
					})
					_, _ = c.try(restore.At(c.good, nil), plainly) // its disk is gone
					disk.Reboot(t)
					c.check(step)
				}
			})
		})
	}
}

func TestRecoveryCanItselfBeCutOff(t *testing.T) {
	disk := systest.NewDisk(t, "ext4", 64<<20)
	c := newCrashes(t, disk.Dir, 1)
	middle := slices.Index(c.phases, restore.Placed) + 1
	for step, cut := 0, true; cut; step += 2 {
		c.kill(c.good, middle)
		cut = false
		c.checkpoint = atStep(step, func() {
			disk.CutPower(t)
			cut = true
		})
		c.withEngine(func(e *restore.Engine) { _ = e.Recover(false) })
		disk.Reboot(t)
		c.check(middle)
	}
}

func TestPathFixedByHandIsRecordedLeftAndReported(t *testing.T) {
	c := newCrashes(t, systest.Root(t, nil), 1)
	c.kill(c.good, slices.Index(c.phases, restore.Placed))
	c.sh("echo by hand >etc/1/edited")
	c.restored["/etc/1/edited"] = c.picture()["/etc/1/edited"]
	c.expectRecorded() // the next writer recovers too
	c.expect(c.restored)
	if len(c.recoveries) != 1 || len(c.recoveries[0].Leftovers) != 1 || c.recoveries[0].Leftovers[0].Path != "/etc/1/edited" {
		t.Errorf("recoveries: %+v", c.recoveries)
	}
	if e := c.newest("/etc/1/edited"); e.Origin != entry.Manual || e.Hash != entry.Sum([]byte("by hand\n")) {
		t.Errorf("newest entry: %+v", e)
	}
}

func TestJournalActsOnNoOtherMachine(t *testing.T) {
	c := newCrashes(t, systest.Root(t, map[string]string{"etc/machine-id": "aaaa\n"}), 1)
	c.kill(c.good, slices.Index(c.phases, restore.Placed))
	c.sh("echo bbbb >etc/machine-id")
	before := c.picture()
	c.recover()
	c.expect(before)
	if len(c.recoveries) != 1 || c.recoveries[0].Side != "" {
		t.Errorf("recoveries: %+v", c.recoveries)
	}
	// A missing id is no other machine's.
	c.sh("rm etc/machine-id")
	delete(c.restored, "/etc/machine-id")
	c.recover()
	c.expect(c.restored)
}

func TestAbandonedRestoreIsLeftAsItIs(t *testing.T) {
	c := newCrashes(t, systest.Root(t, nil), 1)
	c.kill(c.good, slices.Index(c.phases, restore.Placed))
	before := c.picture()
	c.withEngine(func(e *restore.Engine) {
		if sets, err := e.Abandon(); len(sets) != 1 || err != nil {
			t.Errorf("abandoned %v, %v", sets, err)
		}
	})
	c.recover()
	c.expect(before)
}

func TestFailureHalfwayTakesEverythingBack(t *testing.T) {
	c := newCrashes(t, systest.Root(t, nil), 1)
	c.once(restore.Placed, "rm etc/1/.link.sc-tmp-*")
	if _, err := c.try(restore.At(c.good, nil), plainly); err == nil || !strings.Contains(err.Error(), "every path was left as it was") {
		t.Fatalf("got %v", err)
	}
	c.expect(c.changed)
	c.expectRecorded()
}
