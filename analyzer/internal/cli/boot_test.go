package cli

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// The clock is synctest's, so the minutes take no time.
func TestABootOutwaitsAStarvedRecorderButNotAFrozenOne(t *testing.T) {
	root := systest.Root(t, nil)
	synctest.Test(t, func(t *testing.T) {
		s := newSession(nil)
		s.Root = root
		systest.Must(t, s.open())
		defer s.machine.Close()
		for _, c := range []struct {
			action string
			held   time.Duration
			want   error
		}{{"start", 110 * time.Second, nil}, {"good", 110 * time.Second, nil}, {"start", 130 * time.Second, store.ErrBusy}} {
			recorder, err := s.machine.Lease(store.LeaseOptions{})
			systest.Must(t, err)
			outcome := make(chan error, 1)
			go func() { outcome <- (&bootCommand{Action: c.action, ID: "1"}).Run(s) }()
			time.Sleep(c.held)
			recorder.Close()
			if err := <-outcome; !errors.Is(err, c.want) {
				t.Errorf("%s, with the lease held for %v: got %v, want %v", c.action, c.held, err, c.want)
			}
		}
	})
}
