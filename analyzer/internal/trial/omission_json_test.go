package trial_test

import (
	"encoding/json"
	"testing"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/systest"
)

func TestStoredOmissionKeepsItsMeaning(t *testing.T) {
	for stored, want := range map[string]restore.Reason{
		`{"path":"/boot","reason":"is not mounted"}`:                          restore.NotMounted,
		`{"path":"/etc/a","reason":"was changed by a package run"}`:           trial.Packaged,
		`{"path":"/boot","reason":"other words","code":"not-mounted"}`:        restore.NotMounted,
		`{"path":"/boot","reason":"is from a later build","code":"not-ours"}`: "is from a later build",
	} {
		var omission, again trial.Omission
		systest.Must(t, json.Unmarshal([]byte(stored), &omission))
		text, err := json.Marshal(omission)
		systest.Must(t, err)
		systest.Must(t, json.Unmarshal(text, &again))
		if omission.Reason != want || again != omission {
			t.Errorf("%s is read as %v, and after storing as %v", stored, omission, again)
		}
	}
}

func TestOmissionIsStoredWithItsWordsAndItsCode(t *testing.T) {
	text, err := json.Marshal(trial.Omission{Path: "/boot", Reason: restore.NotMounted})
	systest.Must(t, err)
	if string(text) != `{"path":"/boot","reason":"is not mounted","code":"not-mounted"}` {
		t.Errorf("stored as %s", text)
	}
}
