package when

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A reading is what a text says of a calendar and a clock, before it is tied to
// a moment. Any part may be missing.
type reading struct {
	date    []string // the words that are none of the below
	weekday string   // in full
	last    bool     // "last friday" is never today
	clock   string
	zone    string
}

// parseReading sorts the words of text by their looks, in whatever order.
func parseReading(text string) (reading, error) {
	var r reading
	for _, word := range splitWords(text) {
		weekday, isWeekday := weekdayNamed(word)
		switch {
		case word == "at" || word == "on" || word == "of":
		case word == "last" && !r.last:
			r.last = true
		case isWeekday && r.weekday == "":
			r.weekday = weekday
		case isClock(word) && r.clock == "":
			r.clock = word
		case r.takesAsZone(word):
			r.zone = word
		case isOffset(r.zone) && isAbbreviation(word), isOffset(r.zone) && isOffset(word): // "+0100 CET", as Go prints it
		default:
			r.date = append(r.date, word)
		}
	}
	strayLast := r.last && r.weekday == ""
	empty := len(r.date) == 0 && r.weekday == "" && r.clock == ""
	if strayLast || empty {
		return reading{}, ErrNotATime
	}
	return r, nil
}

// takesAsZone reports whether the next word is the reading's zone. An offset or an
// abbreviation is one only after a clock, since it could also be part of a date.
func (r reading) takesAsZone(word string) bool {
	switch {
	case isUTC(r.zone):
		return isOffset(word) // as in "UTC +1"
	case r.zone != "":
		return false
	case r.clock == "":
		return isUTC(word)
	}
	return isUTC(word) || isOffset(word) || isAbbreviation(word)
}

// splitWords splits text into one word for each part of a reading.
func splitWords(text string) []string {
	var words []string
	for word := range strings.FieldsSeq(strings.NewReplacer(", ", " ", "a.m.", "am", "p.m.", "pm").Replace(text)) {
		date, rest := cutRun(word, digits+"-/")
		clockFollows := len(rest) > 1 && strings.ContainsAny(rest[:1], "t_") && isNumber(rest[1:2])
		if len(date) >= len("2027-1-1") && clockFollows {
			words = append(words, date)
			word = rest[1:]
		}
		clock, rest := cutRun(word, digits+":.,")
		zoneFollows := isUTC(rest) || isOffset(rest)
		switch {
		case isHalfOfDay(word) && len(words) > 0:
			words[len(words)-1] += word
		case strings.Contains(clock, ":") && zoneFollows:
			words = append(words, clock, rest)
		case hasUTCPrefix(word) && isOffset(word[len("utc"):]):
			words = append(words, word[len("utc"):])
		default:
			words = append(words, word)
		}
	}
	return words
}

func weekdayNamed(word string) (name string, ok bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(d.String()), word) {
			return d.String(), true
		}
	}
	return "", false
}

func isHalfOfDay(word string) bool { return word == "am" || word == "pm" }

func isClock(word string) bool {
	number, rest := cutRun(word, digits+":.,")
	withHalf := number != "" && isHalfOfDay(rest)
	withColon := rest == "" && strings.Index(number, ":") > 0
	return word == "noon" || word == "midnight" || withHalf || withColon
}

// parseClock returns how far into the day a clock reads, and how precisely.
func parseClock(clock string) (sinceMidnight, unit time.Duration, err error) {
	clock = strings.NewReplacer("noon", "12:00", "midnight", "0:00", ",", ".").Replace(clock)
	number, half := cutRun(clock, digits+":.")
	_, fraction, _ := strings.Cut(number, ".")
	layout := "15"
	if half != "" {
		layout = "3"
	}
	unit = time.Minute
	switch strings.Count(number, ":") {
	case 1:
		layout += ":4"
	case 2:
		layout += ":4:5"
		unit = precision(len(fraction))
	}
	if half != "" {
		layout += "pm"
	}
	t, err := time.ParseInLocation(layout, clock, time.UTC)
	if err != nil {
		return 0, 0, errors.New("has no such time of day: write it like 14:30, 14:30:05 or 2:30pm")
	}
	return t.Sub(midnight(t)), unit, nil
}

// midnight returns the date that t shows. Dates and clock readings are held as
// times in UTC, where every day has 24 hours.
func midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// dates returns the days that r may mean, latest first.
func (r reading) dates(today time.Time) ([]time.Time, error) {
	if len(r.date) > 0 {
		return parseDate(r.date, today)
	}
	var week []time.Time
	for back := range 8 {
		if back > 0 || !r.last {
			week = append(week, today.AddDate(0, 0, -back))
		}
	}
	return slices.DeleteFunc(week, r.contradicts), nil
}

// contradicts reports whether r names a weekday that date is not.
func (r reading) contradicts(date time.Time) bool {
	return r.weekday != "" && r.weekday != date.Weekday().String()
}

// resolve returns the latest span that fits r and does not start after now, or
// the only one that fits.
func (r reading) resolve(now time.Time) (Span, error) {
	zone, zoneErr := parseZone(r.zone, now.Location())
	dates, err := r.dates(midnight(now.In(zone.location)))
	if err != nil {
		return Span{}, err
	}
	if zoneErr != nil {
		return Span{}, zoneErr
	}

	var sinceMidnight, unit time.Duration
	if r.clock != "" {
		sinceMidnight, unit, err = parseClock(r.clock)
		if err != nil {
			return Span{}, err
		}
	}
	for len(dates) > 1 && zone.firstAtOrAfter(dates[0].Add(sinceMidnight)).After(now) {
		dates = dates[1:]
	}
	date := dates[0]
	if r.contradicts(date) {
		return Span{}, fmt.Errorf("contradicts itself: %s is a %s", date.Format(time.DateOnly), date.Weekday())
	}
	if r.clock == "" {
		return zone.wholeDay(date)
	}
	start, err := zone.moment(date.Add(sinceMidnight))
	return spanOf(start, unit), err
}
