package record

import (
	"time"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/ration"
	"smartconfig/recorder/internal/settle"
	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

const (
	// newNameCost is charged for each file that is made in a user's area. No prune removes a
	// path's last entry, so new names must be much scarcer than new versions.
	newNameCost = 16 << 10
	// sharersPerPass bounds how far the files that share an allowance can overdraw it together,
	// since entries are charged only once they are written.
	sharersPerPass = 64
)

// allowanceOf returns the path whose allowance pays for a path's entries, and its limit. That is
// the path itself, but for the files in a subdirectory of a ~/.ssh. Their user chooses how many
// there are, so they share their directory's allowance, and wait for their turn as one tree.
func (c Config) allowanceOf(rules *scope.Scope, path string) (payer string, limit ration.Limit) {
	area := rules.UserArea(path)
	if area == "" {
		return path, c.SystemRation
	}
	payer = path
	for dir := range entry.Above(path) {
		if dir != area && entry.Within(dir, area) {
			payer = dir
		}
	}
	return payer, c.UserRation
}

// held reports whether a path is waiting for its turn.
func (r *recorder) held(path string) bool {
	payer, _ := r.Config.allowanceOf(r.rules.scope, path)
	return r.ledger.Holds(payer)
}

// rationAllows reports whether a change may have an entry now. If not, it will be read again.
func (p *pass) rationAllows(item settle.Item, now time.Time) bool {
	payer, limit := p.Config.allowanceOf(p.rules.scope, item.Path)
	allowed, first := p.ledger.Allow(payer, limit, now)
	if first {
		p.Journal.Logf(journal.Warning, "%s changes too often: rate-limited, its newest state is recorded at most every %v", payer, limit.Interval)
	}
	if !allowed || payer == item.Path || p.start {
		return allowed
	}
	p.sharers[payer]++
	if p.sharers[payer] > sharersPerPass {
		p.queue.PutBack(item)
		return false
	}
	return true
}

func (r *recorder) charge(e *entry.Entry, now time.Time) {
	payer, limit := r.Config.allowanceOf(r.rules.scope, e.Path)
	r.ledger.Charge(payer, cost(r.rules.scope, e), limit, now)
}

// cost is about the most that an entry adds to the store, its attributes included.
func cost(rules *scope.Scope, e *entry.Entry) int64 {
	size := store.Footprint(e)
	newContent := e.What == entry.Created || e.What == entry.Changed
	if e.Kind == entry.File && newContent {
		size += e.Size
	}
	if e.What == entry.Created && rules.UserArea(e.Path) != "" {
		size += newNameCost
	}
	return size
}
