package main

import (
	"testing"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	recorded "smartconfig/shared/machine"
	"smartconfig/shared/systest"
)

// A copy of the root, taken in the middle of a save, is what a kill there would leave.
func TestInterruptedEditIsReportedAndRecovered(t *testing.T) {
	t.Parallel()
	m := newMachine(t, server)
	m.sc("snapshot")
	opened, err := recorded.Open(m.root, "")
	systest.Must(t, err)
	defer opened.Close()
	for path, old := range map[string]string{"/etc/hosts": "127.0.0.1 localhost\n", "/etc/motd": ""} {
		wanted := map[restore.Phase]string{restore.Journaled: old, restore.Staged: old, restore.Placed: "new\n", restore.Applied: "new\n"}
		copies := map[restore.Phase]machine{}
		for phase := range wanted {
			copies[phase] = newMachine(t, ":")
		}
		engine := &restore.Engine{Machine: opened, By: func() entry.Author { return entry.Author{} }, Checkpoint: func(phase restore.Phase) {
			if killed, ok := copies[phase]; ok {
				killed.sh("cp -a --sparse=always " + m.root + "/. .")
			}
		}}
		draft, err := engine.OpenDraft(path, restore.Options{})
		systest.Must(t, err)
		draft.Content = []byte("new\n")
		_, err = engine.Run(restore.Content(draft), restore.Options{})
		systest.Must(t, err)

		for phase, killed := range copies {
			killed.expectStatus(3, "DEGRADED interrupted restore: ")
			killed.sc("recover")
			killed.expectStatus(0, "Nothing was found")
			killed.sc("diff", "--exit-code")
			if got := killed.sh("find etc -name '*sc-tmp*'; [ ! -e ." + path + " ] || cat ." + path); got != wanted[phase] {
				t.Errorf("%s, stopped when %s: %q", path, phase, got)
			}
		}
	}
}
