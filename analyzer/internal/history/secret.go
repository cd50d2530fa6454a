package history

import (
	"errors"
	"fmt"

	"smartconfig/shared/entry"
	"smartconfig/shared/secret"
	"smartconfig/shared/store"
)

// HoldsSecret reports whether an entry has stored content of a kind that would not
// be stored today. What became of its path later does not make it so.
func HoldsSecret(v *store.View, e entry.Entry) (bool, error) {
	const othersRead = 0o004
	if e.Kind != entry.File || e.Size == 0 || e.Dropped != "" {
		return false, nil
	}
	_, rules, err := v.Rules()
	if err != nil {
		return false, err
	}
	if rules.Digest(e.Path) {
		return true, nil
	}
	content, err := v.Content(e)
	if errors.Is(err, store.ErrNotKept) || errors.Is(err, store.ErrDamaged) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read entry %v: %w", e.ID, err)
	}
	if secret.Holds(e.Path, uint32(e.Mode), content) {
		return true, nil
	}
	// A binary file counts as a key once it is closed to others. That is right for one
	// that somebody has just made, but not for one that came with the system.
	shipped := e.What == entry.FirstSeen || e.By.Packaged()
	if shipped && e.Mode&othersRead != 0 {
		return false, nil
	}
	return v.Secret(e.Path, e.State)
}
