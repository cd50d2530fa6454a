package parallel_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/parallel"
)

func TestEveryItemIsVisitedOnce(t *testing.T) {
	for _, workers := range []int{1, 3, 64} {
		for _, n := range []int{0, 1, 2, 127, 10_001} {
			visits := make([]int, n)
			err := parallel.RunsOn(workers, visits, func(run []int) error {
				for i := range run {
					run[i]++
				}
				return nil
			})
			if err != nil || slices.ContainsFunc(visits, func(count int) bool { return count != 1 }) {
				t.Errorf("%d items on %d workers: %v, %v", n, workers, visits, err)
			}
		}
	}
}

func TestFirstErrorEndsTheWork(t *testing.T) {
	errFull, runs := errors.New("full"), 0
	err := parallel.RunsOn(1, make([]int, 1000), func([]int) error {
		runs++
		return errFull
	})
	if !errors.Is(err, errFull) || runs != 1 {
		t.Errorf("got %v after %d runs", err, runs)
	}
	items := make([]bool, 1000)
	items[999] = true
	if err := parallel.Each(items, func(bad *bool) error { return map[bool]error{true: errFull}[*bad] }); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}

func TestPanicReachesTheGoroutineThatWaits(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %s", cause)
		}
	}()
	var group parallel.Group
	group.Go(func() { panic("broken") })
	group.Wait()
}
