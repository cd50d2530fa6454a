package record

import (
	"fmt"
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// spaceState is how the store's disk stands.
type spaceState struct {
	low     bool
	floor   int64
	checked time.Time
	waiting map[string]entry.Note // paths with new content
}

// checkSpace returns the bytes that are free on the store's disk, not counting
// reserved blocks. When they are above the floor again, what waited is queued.
func (r *recorder) checkSpace() (free int64) {
	s := &r.space
	s.checked = time.Now()
	volume, err := sysroot.VolumeAt(r.Machine.Home.Dir)
	if err != nil || volume.Total == 0 {
		// The disk has no size, or opening the store will say what is wrong.
		volume.Available = store.Headroom
	}
	s.floor = min(r.Config.FloorBytes, volume.Total/100*r.Config.FloorPercent)
	switch low := volume.Available < s.floor; {
	case low && !s.low:
		s.low = true
		s.waiting = map[string]entry.Note{}
		r.Journal.Logf(journal.Error, "%s", r.lowSpaceDetail())
	case !low && s.low:
		r.Journal.Logf(journal.Notice, "there is free space again")
		for path, note := range s.waiting {
			r.requeue([]string{path}, note)
		}
		s.low = false
		s.waiting = nil
	}
	return volume.Available
}

func (r *recorder) lowSpaceDetail() string {
	return fmt.Sprintf("under %.4g MiB free for %s: new content waits", float64(r.space.floor)/(1<<20), r.Machine.Home.Dir)
}
