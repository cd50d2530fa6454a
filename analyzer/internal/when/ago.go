package when

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	day     = 24 * time.Hour
)

// A unit is a fixed length of time, or else a number of calendar months. A day
// is 24 hours, so that a relative time names one instant whatever the clocks did.
type unit struct {
	length time.Duration
	months int
}

func unitNamed(name string) (u unit, ok bool) {
	switch name {
	case "s", "sec", "secs", "second", "seconds":
		u.length = time.Second
	case "m", "min", "mins", "minute", "minutes":
		u.length = time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		u.length = time.Hour
	case "d", "day", "days":
		u.length = day
	case "w", "wk", "wks", "week", "weeks":
		u.length = 7 * day
	case "mo", "month", "months":
		u.months = 1
	case "y", "yr", "yrs", "year", "years":
		u.months = 12
	}
	return u, u != unit{}
}

// maxYears is less than the 292 that a Duration holds.
const maxYears = 200

// ParseLength reads a fixed length of time, such as "90s", "5 min", "1h30m" or "0".
func ParseLength(text string) (time.Duration, error) {
	if length, err := time.ParseDuration(text); err == nil && length >= 0 {
		return length, nil
	}
	plain := normal(text)
	nanoseconds, months, ok := sumAmounts(plain)
	switch {
	case isNumber(plain):
		return 0, fmt.Errorf("%s needs a unit, as in %[1]ss or %[1]sm", plain)
	case !ok || months > 0 || hasCapitalM(text):
		return 0, fmt.Errorf("%q is not a length of time such as 90s, 5min or 2h", text)
	case nanoseconds > float64(maxYears*365*day):
		return 0, fmt.Errorf("%q is too long", text)
	}
	return time.Duration(math.Round(nanoseconds)), nil
}

// sumAmounts reads a sum such as "1h30m" or "a day and 2 hours".
func sumAmounts(text string) (nanoseconds, months float64, ok bool) {
	text = strings.ReplaceAll(text, " and ", " ")
	for more := true; more; more = text != "" {
		count, u, rest, ok := cutAmount(text)
		if !ok {
			return 0, 0, false
		}
		nanoseconds += count * float64(u.length)
		months += count * float64(u.months)
		text = strings.TrimLeft(rest, ", ")
	}
	return nanoseconds, months, true
}

func parseAgo(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSuffix(text, "ago")
	text = strings.TrimPrefix(text, "-")
	nanoseconds, months, ok := sumAmounts(strings.TrimLeft(text, " "))
	if !ok {
		return time.Time{}, ErrNotATime
	}
	if months > maxYears*12 || nanoseconds > float64(maxYears*365*day) {
		return time.Time{}, errors.New("is too long ago")
	}
	if months != math.Trunc(months) {
		return time.Time{}, errors.New("is ambiguous, since months differ in length: write it in days")
	}
	return monthsBefore(now, int(months)).Add(-time.Duration(math.Round(nanoseconds))), nil
}

func cutAmount(text string) (count float64, u unit, rest string, ok bool) {
	number, rest := cutRun(text, digits+".")
	if word, after, _ := strings.Cut(text, " "); word == "a" || word == "an" || word == "last" {
		number, rest = "1", after
	}
	count, err := strconv.ParseFloat(number, 64)
	name, rest := cutRun(strings.TrimPrefix(rest, " "), letters)
	u, ok = unitNamed(name)
	return count, u, rest, ok && err == nil
}

// monthsBefore stays within the month that it lands in: a month before 31 March
// is the end of February, where AddDate would give 3 March.
func monthsBefore(t time.Time, months int) time.Time {
	if months == 0 {
		return t // AddDate could move it within a repeated hour
	}
	lastDay := time.Date(t.Year(), t.Month()-time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return t.AddDate(0, -months, min(lastDay-t.Day(), 0))
}
