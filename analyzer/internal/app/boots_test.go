package app

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// The clock is synctest's, so the minutes take no time.
func TestABootOutwaitsAStarvedRecorderButNotAFrozenOne(t *testing.T) {
	root := systest.Root(t, nil)
	synctest.Test(t, func(t *testing.T) {
		a, _ := open(t, root)
		start := func() (boots.Boot, error) { return a.StartBoot("1") }
		mark := func() (boots.Boot, error) { return a.MarkBoot(boots.Good) }
		for i, c := range []struct {
			record func() (boots.Boot, error)
			held   time.Duration
			want   error
		}{{start, 110 * time.Second, nil}, {mark, 110 * time.Second, nil}, {start, 130 * time.Second, store.ErrBusy}} {
			recorder, err := a.Machine.Lease(store.LeaseOptions{})
			systest.Must(t, err)
			outcome := make(chan error, 1)
			go func() {
				_, err := c.record()
				outcome <- err
			}()
			time.Sleep(c.held)
			recorder.Close()
			if err := <-outcome; !errors.Is(err, c.want) {
				t.Errorf("case %d, with the lease held for %v: got %v, want %v", i, c.held, err, c.want)
			}
		}
	})
}
