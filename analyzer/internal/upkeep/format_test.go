package upkeep_test

import (
	"os"
	"testing"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestFactsOfFormat1StillMeanTheSameToTheirOwners(t *testing.T) {
	h := storetest.Home(t)
	systest.Must(t, os.CopyFS(h.Dir, os.DirFS("../../../shared/store/testdata/format1")))
	v := storetest.Read(t, h)
	if tags, err := history.Tags(v); err != nil || len(tags) != 1 || tags[0].Name != "known-good" || tags[0].Point == 0 {
		t.Errorf("tags: %+v, %v", tags, err)
	}
	if set, err := restore.Interrupted(v); err != nil || set == 0 {
		t.Errorf("journal: %v, %v", set, err)
	}
	if epoch, err := machine.EpochAt(v, v.Last()); err != nil || epoch.Release != "debian 12" || epoch.Lineage == "" {
		t.Errorf("epoch: %+v, %v", epoch, err)
	}
	if point, ok, err := scan.Baseline(v); err != nil || !ok || point == 0 {
		t.Errorf("baseline: %v, %v", point, err)
	}
	if _, rules, err := v.Rules(); err != nil || rules.Covers("/etc/skipped", false) {
		t.Errorf("the override is not in force: %v", err)
	}
}
