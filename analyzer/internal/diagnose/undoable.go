package diagnose

import "smartconfig/shared/entry"

// Undoable reports whether history has what it takes to reverse any part of the change.
func (c *Change) Undoable() bool {
	before, after := c.Before.State, c.After.State
	switch {
	case !c.Before.Known:
		return false
	case before.SameContent(after):
		return true
	case before.Kind == entry.Absent:
		return after.Kind != entry.Fingerprint
	}
	return before.Kind != entry.Fingerprint && c.Before.Dropped == ""
}
