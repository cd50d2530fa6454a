package check

import (
	"sync"

	"smartconfig/analyzer/internal/check/block"
)

// facts are what several checks need, worked out once a run by whichever asks first.
type facts struct {
	mounts   lazy[[]mount]
	accounts lazy[*accountBook]
	blind    lazy[[]string]
	volumes  lazy[[]cryptVolume]
	disks    lazy[*block.Inventory]
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}
