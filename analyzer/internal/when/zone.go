package when

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A zone ties clock readings to moments.
type zone struct {
	location     *time.Location
	abbreviation string // if set, the location must go by it at that moment
}

func isUTC(word string) bool { return word == "z" || word == "utc" || word == "gmt" }

func hasUTCPrefix(word string) bool { return len(word) > len("utc") && isUTC(word[:len("utc")]) }

func isOffset(word string) bool {
	signed := strings.HasPrefix(word, "+") || strings.HasPrefix(word, "-")
	return signed && isNumber(strings.Replace(word[1:], ":", "", 1))
}

// isAbbreviation reports whether word could be one such as CET, MSK or WITA.
func isAbbreviation(word string) bool {
	return len(word) >= 3 && len(word) <= 4 && strings.Trim(word, letters) == "" && monthNamed(word) == 0
}

// parseZone returns a usable zone even with an error.
func parseZone(word string, local *time.Location) (zone, error) {
	if isUTC(word) {
		return zone{location: time.UTC}, nil
	}
	if !isOffset(word) {
		return zone{local, strings.ToUpper(word)}, nil
	}
	if hours, _, _ := strings.Cut(word[1:], ":"); len(hours) == 1 {
		word = word[:1] + "0" + word[1:]
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		t, err := time.ParseInLocation(layout, word, time.UTC)
		if err != nil {
			continue
		}
		_, offset := t.Zone()
		return zone{location: time.FixedZone("", offset)}, nil
	}
	return zone{location: local}, errors.New("has no such zone: write UTC, or an offset like +01:00")
}

// moments returns, in order, when the zone's clocks showed a reading: once as a
// rule, but twice if they were put back over it and never if put forward.
func (z zone) moments(reading time.Time) []time.Time {
	var moments []time.Time
	for _, nearby := range []time.Duration{-day, 0, day} {
		_, offset := reading.Add(nearby).In(z.location).Zone()
		t := reading.Add(-time.Duration(offset) * time.Second).In(z.location)
		if _, actual := t.Zone(); actual == offset && !slices.ContainsFunc(moments, t.Equal) {
			moments = append(moments, t)
		}
	}
	return moments
}

// firstAtOrAfter returns when the clocks first reached or jumped over a reading.
func (z zone) firstAtOrAfter(reading time.Time) time.Time {
	if moments := z.moments(reading); len(moments) > 0 {
		return moments[0]
	}
	_, offset := reading.Add(-day).In(z.location).Zone()
	jump, _ := reading.Add(-time.Duration(offset) * time.Second).In(z.location).ZoneBounds()
	return jump
}

// moment returns the one time when the clocks showed a reading.
func (z zone) moment(reading time.Time) (time.Time, error) {
	const advice = "2006-01-02T15:04:05-07:00"
	moments := z.moments(reading)
	if len(moments) == 0 {
		return time.Time{}, fmt.Errorf("never happened, as the clocks went forward: write %s for the moment that they did",
			z.firstAtOrAfter(reading).Format(advice))
	}
	if z.abbreviation != "" {
		moments = slices.DeleteFunc(moments, func(t time.Time) bool {
			return !strings.EqualFold(t.Format("MST"), z.abbreviation)
		})
	}
	switch len(moments) {
	case 0: // abbreviations are not unique: CST and IST each name three zones
		return time.Time{}, fmt.Errorf("is ambiguous, as %s was not the local zone then: write UTC, or an offset like +01:00", z.abbreviation)
	case 1:
		return moments[0], nil
	}
	return time.Time{}, fmt.Errorf("is ambiguous, as the clocks went back and it happened twice: write %s or %s",
		moments[0].Format(advice), moments[1].Format(advice))
}

// wholeDay returns the span of a date, which need not start at 00:00 or last 24 hours.
func (z zone) wholeDay(date time.Time) (Span, error) {
	start, next := z.firstAtOrAfter(date), z.firstAtOrAfter(date.Add(day))
	if !next.After(start) {
		return Span{}, errors.New("never happened, as the calendar skipped that day: write the next")
	}
	return spanOf(start, next.Sub(start)), nil
}
