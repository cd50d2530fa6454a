package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a sync.WaitGroup that carries a panic over to the goroutine that
// waits, where the program can report it as it does any other.
type Group struct {
	running sync.WaitGroup
	failure atomic.Pointer[error]
}

// Go runs do on a new goroutine.
func (g *Group) Go(do func()) { g.GoThen(do, func() {}) }

// GoThen is Go, and calls then once do has returned or its panic has been kept.
func (g *Group) GoThen(do, then func()) {
	g.running.Go(func() {
		defer then()
		defer func() {
			if cause := recover(); cause != nil {
				failure := fmt.Errorf("%v\n\n%s", cause, debug.Stack())
				g.failure.CompareAndSwap(nil, &failure)
			}
		}()
		do()
	})
}

// Check panics if one of the goroutines has.
func (g *Group) Check() {
	if failure := g.failure.Load(); failure != nil {
		panic(*failure)
	}
}

// Wait waits for every goroutine, and then calls Check.
func (g *Group) Wait() {
	g.running.Wait()
	g.Check()
}
