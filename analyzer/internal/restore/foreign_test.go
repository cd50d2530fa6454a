package restore_test

import (
	"fmt"
	"testing"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// The plan is long enough for its journal to take several facts.
func TestForeignContentCutOffHalfwayIsTakenBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "echo old >etc/f000")
	before, like := f.picture(), f.newest("/etc/f000").State
	paths := make([]string, 100)
	for i := range paths {
		paths[i] = fmt.Sprintf("/etc/f%03d", i)
	}
	killed, placed := &fixture{T: t, root: systest.Root(t, nil)}, 0
	f.checkpoint = func(phase restore.Phase) {
		if phase == restore.Placed {
			if placed++; placed == 70 {
				killed.sh("cp -a --sparse=always " + f.root + "/. .")
			}
		}
	}
	f.restore(restore.Foreign(paths, func(_ *store.View, d *store.Delta) (restore.Offer, error) {
		content, state := []byte(d.Path()), like
		state.Hash, state.Size = entry.Sum(content), int64(len(content))
		return restore.Offer{Wanted: d.Path() != "/etc", State: state, Content: func() ([]byte, error) { return content, nil }}, nil
	}), plainly)
	f.expectOutput("cat etc/f000 etc/f099", "/etc/f000/etc/f099")
	f.expectRecorded()

	killed.expectRecorded() // which recovers first
	killed.expect(before)
	if r := killed.recoveries; len(r) != 1 || r[0].Side != restore.Old || r[0].Paths != len(paths) {
		t.Errorf("recovered as %+v", r)
	}
	for _, ended := range []*fixture{f, killed} {
		ended.view(func(v *store.View) {
			if set, err := restore.Interrupted(v); set != 0 || err != nil {
				t.Errorf("a journal is left: %v, %v", set, err)
			}
		})
		if ended.record(); len(ended.recoveries) > 1 || len(f.recoveries) > 0 {
			t.Errorf("a part of a journal is left: %+v", ended.recoveries)
		}
	}
}
