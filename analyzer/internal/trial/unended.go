package trial

import "smartconfig/shared/store"

// Unended returns the trial that a history has begun and not ended, or the zero
// Trial. It is for another machine's history, whose Dir is not at hand.
func Unended(v *store.View) (Trial, error) {
	id, _, err := lastTrial.Get(v)
	if err != nil {
		return Trial{}, err
	}
	t, _, err := trials.Keyed(string(id)).Get(v)
	if t.State != Open {
		return Trial{}, err
	}
	return t, err
}
