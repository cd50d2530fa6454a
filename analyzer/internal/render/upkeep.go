package render

import "smartconfig/analyzer/internal/app"

// WarnOfPrune says why a store is still over its bound, if it is.
func (c *Console) WarnOfPrune(r app.Pruned) {
	if r.Troubled() {
		c.Remark("that is over the bound: newest states, tagged states and the entries of tiers 1 and 2 always stay")
	}
}

// WarnOfPurge tells of the copies that a purge could not look into.
func (c *Console) WarnOfPurge(r app.Purged) {
	if r.ReplicasUnknown != nil {
		c.Remark("not known: what replicas still hold: %v", r.ReplicasUnknown)
	}
	for _, path := range r.Strangers {
		c.Remark("not erased: %s is no part of the store, but may hold a copy of it", path)
	}
}
