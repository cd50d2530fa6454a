package trial

import (
	"encoding/json"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

// An abort removes every covered path that the trial's copy lacks.
func TestTrialOfTheFirstReleaseCoversOnlyWhatThatReleaseRecorded(t *testing.T) {
	var c cover
	systest.Must(t, json.Unmarshal([]byte(`{"rules":{}}`), &c))
	systest.Must(t, c.compile())
	for path, want := range map[string]bool{"/etc/fstab": true, "/etc/ssl/certs/server.pem": false, "/etc/mtab": false} {
		if got := c.holds(path, entry.File); got != want {
			t.Errorf("holds(%q) = %v", path, got)
		}
	}
}
