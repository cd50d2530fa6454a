package upkeep

import (
	"slices"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// DefaultMaxSize bounds a store unless another bound is asked for.
const DefaultMaxSize = 1 << 30

// Bounds say how far a prune goes.
type Bounds struct {
	MaxSize int64
	// Cutoff, unless it is zero, lets go of whatever had been replaced by then.
	Cutoff time.Time
	// Protect returns the points at which every path must stay as it is known now.
	// It is asked again under the lease.
	Protect func(*store.View) ([]entry.ID, error)
}

// Prune is a plan to bound a store.
type Prune struct {
	// Losses has the heaviest first.
	Losses []Loss
	// Size is the store's now, and Expected an estimate of it afterwards.
	Size, Expected int64

	view   *store.View
	bounds Bounds
	points []entry.ID
	ledger *ledger
}

// PlanPrune works out what must go for a store to be within bounds. One that is
// over its size is brought to nine tenths of it, so that it can grow for a while.
func PlanPrune(v *store.View, bounds Bounds, progress store.Progress) (p *Prune, err error) {
	p = &Prune{Size: v.Size(), Expected: v.Size(), view: v, bounds: bounds}
	oversized := p.Size > bounds.MaxSize
	if !oversized && bounds.Cutoff.IsZero() {
		return p, nil
	}
	p.points, err = bounds.Protect(v)
	if err != nil {
		return nil, err
	}
	slices.Sort(p.points)
	l, err := readLedger(v, p.points, bounds.Cutoff, progress)
	if err != nil {
		return nil, err
	}
	for i := range l.versions {
		if l.versions[i].is(expired) {
			l.drop(&l.versions[i])
		}
	}
	if oversized {
		l.fit(bounds.MaxSize)
	}
	p.Losses = l.losses()
	// A rewrite by itself saves what small commits and an unsorted index waste.
	worthRewriting := oversized && l.size() < p.Size/10*9
	if len(p.Losses) > 0 || worthRewriting {
		p.ledger = l
		p.Expected = min(l.size(), p.Size)
	}
	return p, nil
}

// Idle reports whether there is nothing to gain.
func (p *Prune) Idle() bool { return p.ledger == nil }

// Apply carries the plan out, and closes its view. An idle one only finishes
// freeing what an earlier prune or purge let go.
func (p *Prune) Apply(options Options) error {
	if p.Idle() {
		unfinished := p.view.Unfinished()
		p.view.Close()
		if !unfinished {
			return nil
		}
		return store.Reclaim(p.view.Home(), options.Patience, options.Progress)
	}
	l := p.ledger
	planned := p.view.Last()
	return options.apply(p.view, store.Revision{
		Cause: entry.Pruned, EntryBytes: l.entryBytes, ContentBytes: l.contentBytes,
		Edit: func(e *entry.Entry) bool {
			v := l.find(e.ID)
			if l.losesContent(v) {
				e.Dropped = entry.Pruned
			}
			return !v.is(entryGone)
		},
		Conclude: func(now *store.View) ([]entry.Entry, error) {
			points, err := p.bounds.Protect(now)
			for _, point := range points {
				if point < planned && !anyIn(p.points, point, point) {
					return nil, store.ErrOvertaken
				}
			}
			return nil, err
		},
	})
}
