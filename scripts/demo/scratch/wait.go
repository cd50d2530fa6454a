package scratch

import (
	"context"
	"time"
)

// patience bounds every wait. It is there to turn a hang into an error, not to judge speed.
const patience = time.Minute

// Poll calls done until it reports true or fails. It pauses in between, since done usually starts
// a process that competes with the recorder for the CPU.
func Poll(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
