package upkeep_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"

	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func (f *fixture) planPurge(path string, before entry.ID) *upkeep.Purge {
	f.Helper()
	plan, err := upkeep.PlanPurge(f.Machine, f.view(), path, before, nil)
	systest.Must(f, err)
	return plan
}

// purge checks that each of the lines can be found in the store before, and not after.
func (f *fixture) purge(path string, before entry.ID, lines ...string) *upkeep.Purge {
	f.Helper()
	for _, line := range lines {
		if len(storetest.Traces(f, f.Home, line+"\n")) == 0 {
			f.Fatalf("%q is not there to be purged", line)
		}
	}
	plan := f.planPurge(path, before)
	systest.Must(f, plan.Apply(entry.Author{User: "alice"}, options))
	storetest.Sound(f, f.Home)
	for _, line := range lines {
		if left := storetest.Traces(f, f.Home, line+"\n"); len(left) > 0 {
			f.Errorf("%q is still in %v", line, left)
		}
	}
	return plan
}

func TestPurgeErasesOldBytesUnderEveryPathAndSaysSo(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=one >etc/a; cp etc/a etc/copy; echo other1 >etc/other")
	f.record("echo password=two >etc/a; rm etc/copy; echo other2 >etc/other")
	f.record("echo password=new >etc/a")
	systest.Shell(t, f.Home.Dir, "rm index/MANIFEST*")
	_, err := store.Repair(f.Home, 0, nil) // which keeps the old index aside
	systest.Must(t, err)

	plan := f.purge("/etc/a", 0, "password=one", "password=two")
	if got := fmt.Sprint(plan.Losses); got != "[{/etc/a 0 2} {/etc/copy 0 1}]" || plan.Originals == 0 {
		t.Errorf("losses %s, originals %d", got, plan.Originals)
	}
	f.expect("/etc/a", "ffFF")
	f.expect("/etc/copy", "fxx")
	f.expect("/etc/other", "FF")
	v := f.view()
	if e, err := v.At("/etc/a", v.Last()); err != nil || e.What != entry.Purge || e.By.User != "alice" {
		t.Errorf("the newest entry is %+v, %v", e, err)
	}
	if f.record("") != v.Last() || len(f.planPurge("/etc/a", 0).Losses) > 0 {
		t.Error("the purge left something to record, or to purge")
	}
}

func TestDiskDecidesWhichVersionIsPresent(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=one >etc/a")
	systest.Shell(t, f.root, "echo password=new >etc/a")
	f.purge("/etc/a", 0, "password=one")
	f.record("")
	f.expect("/etc/a", "ffF")
}

func TestBytesThatAnotherPathHoldsNowStayAndAreReported(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=one >etc/a; cp etc/a etc/holder")
	f.record("echo password=new >etc/a; cp etc/a etc/twin")
	if plan := f.purge("/etc/a", 0); fmt.Sprint(plan.Holders) != "[/etc/holder]" {
		t.Errorf("holders: %v", plan.Holders)
	}
	f.expect("/etc/holder", "F")
	systest.Must(t, os.Remove(f.root+"/etc/holder"))
	f.purge("/etc/a", 0, "password=one")
}

func TestPresentContentGoesOnceThePathIsExcluded(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=one >etc/a; mkdir etc/smartconfig")
	systest.Shell(t, f.root, "echo exclude /etc/a >etc/smartconfig/scope")
	f.purge("/etc/a", 0, "password=one")
	f.expect("/etc/a", "ff")
}

func TestPresentSecretKeepsOnlyItsFingerprint(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=old >etc/a; mkdir etc/smartconfig")
	f.record("echo password=now >etc/a")
	systest.Shell(t, f.root, "echo digest /etc/a >etc/smartconfig/scope")
	f.purge("/etc/a", 0, "password=old")
	f.record("cp etc/a etc/copy")
	f.expect("/etc/a", "f##")
	f.expect("/etc/copy", "x#")
	for name, data := range storetest.Files(t, f.Home) {
		if bytes.Contains(append(data, storetest.Decompress(t, data)...), []byte("password=now")) {
			t.Errorf("%s has the present content", name)
		}
	}
	f.record("echo password=next >etc/a; rm etc/copy")
	f.purge("/etc/a", 0, "password=now")
}

func TestBeforeKeepsTheStateAtThatPoint(t *testing.T) {
	f := newFixture(t, "")
	f.record("mkdir etc/d; echo password=1 >etc/d/a; ln -s token-1 etc/d/link")
	point := f.record("echo password=2 >etc/d/a; ln -sfn token-2 etc/d/link")
	f.record("echo password=3 >etc/d/a; ln -sfn token-3 etc/d/link")
	f.purge("/etc/d", point, "password=1")
	f.expect("/etc/d/a", "fFFF")
	f.expect("/etc/d/link", "_LLL")
}

func TestPurgeStandsBackIfTheBytesReturnMeanwhile(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo password=one >etc/a")
	f.record("echo password=new >etc/a")
	plan := f.planPurge("/etc/a", 0)
	f.record("echo password=one >etc/b")
	if err := plan.Apply(entry.Author{}, options); !errors.Is(err, store.ErrOvertaken) {
		t.Errorf("got %v", err)
	}
	f.expect("/etc/a", "FF")
}

func TestPathWhoseEntriesWereLostIsNotTakenForNew(t *testing.T) {
	f := newFixture(t, "")
	f.record("echo a >etc/a")
	systest.Shell(t, f.Home.Dir, "cp -a index objects ..")
	f.record("echo b >etc/b")
	systest.Shell(t, f.Home.Dir, "rm -r index objects; mv ../index ../objects .")
	_, err := store.Repair(f.Home, 0, nil)
	systest.Must(t, err)
	point := f.record("")
	f.record("echo c >etc/c")
	f.expect("/etc/b", "_F")
	f.expect("/etc/c", "_xF")
	if e, err := f.view().At("/etc/a", point); err != nil || e.ID == 0 {
		t.Errorf("after the scan, /etc/a is %+v, %v", e, err)
	}
}
