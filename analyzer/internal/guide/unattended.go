package guide

import (
	"errors"
	"slices"
)

// ErrNoWayBack is for a run that is to go back to the last good boot, and cannot.
var ErrNoWayBack = errors.New("there is no good boot, or nothing has changed since")

// Unattended chooses among offers when there is nobody to ask.
type Unattended struct {
	// Good goes back to the last good boot instead of taking each suggestion.
	Good bool

	tried []string
}

// Next returns the offer to take, or nil at the end. It leaves a guess to a person,
// and returns no offer twice: what did not help will not help the second time.
func (u *Unattended) Next(offers Offers) (*Offer, error) {
	next := offers.Suggestion
	// History has to be readable and whole before anything is restored from it.
	if u.Good && (next == nil || !slices.Contains([]Kind{Repair, Recover, OwnProgram}, next.Kind)) {
		if next = offers.Back; next != nil && next.Kind == Choose || next == nil && u.tried == nil {
			return nil, ErrNoWayBack
		}
	}
	if next == nil || next.Guess || slices.Contains(u.tried, next.String()) {
		return nil, nil
	}
	u.tried = append(u.tried, next.String())
	return next, nil
}
