// Package instant has the min and max that the language lacks for times.
package instant

import "time"

// Earliest returns whichever time comes first.
func Earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Latest returns whichever time comes last.
func Latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
