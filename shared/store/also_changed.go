package store

import "smartconfig/shared/entry"

// AlsoChanged says how an entry's metadata changed together with its content. An
// entry stores only that its content did, so this reads the version before. It is
// empty if that version can no longer be had.
func (v *View) AlsoChanged(e entry.Entry) entry.What {
	if e.What != entry.Changed {
		return ""
	}
	before, err := v.At(e.Path, e.ID-1)
	if err != nil {
		return ""
	}
	return entry.AlsoChanged(before.State, e.State)
}
