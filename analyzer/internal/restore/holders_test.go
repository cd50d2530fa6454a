package restore_test

import (
	"slices"
	"testing"

	"smartconfig/analyzer/internal/restore"
)

func TestDirectoryThatStaysOnlyForKeptFilesIsNoFailure(t *testing.T) {
	const made = "mkdir etc/smartconfig; echo key >etc/smartconfig/replica.key; "
	for name, c := range map[string]struct {
		before, change string
		failed         []string
	}{
		"only a kept file":      {"", made, nil},
		"and one that can go":   {"", made + "echo a >etc/smartconfig/notes", nil},
		"and an unrecorded one": {"", made + "mkfifo etc/smartconfig/socket", []string{"/etc/smartconfig"}},
		"where a file belongs":  {"echo a >etc/smartconfig", "rm etc/smartconfig; " + made, []string{"/etc/smartconfig"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "echo a >etc/motd; "+c.before)
			point := f.point()
			f.change(c.change)
			outcome := f.restore(restore.At(point, nil), restore.Options{}, c.failed...)
			f.expectOutput("cat etc/smartconfig/replica.key", "key")
			listed := slices.ContainsFunc(outcome.Kept, func(kept restore.Leftover) bool { return kept.Path == "/etc/smartconfig" })
			if listed != (c.failed == nil) {
				t.Errorf("kept %v", outcome.Kept)
			}
		})
	}
}
