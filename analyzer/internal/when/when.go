// Package when reads times as people type them.
//
// It never guesses. Text that could mean two moments, or names one that no clock
// showed, is refused with an error that says how to write it. Nothing here reads
// the clock or the environment: the caller supplies the present and its location.
package when

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// ErrNotATime is returned for text that does not look like a time at all, and so
// may be something else, such as a tag. A bare integer is never a time.
var ErrNotATime = errors.New("not a time")

// A Span is the stretch of time that a text names, as long as the text is
// imprecise: a day for a date, a minute for "14:30". Both ends are inclusive, so
// a day ends a nanosecond before midnight and an instant has Start equal to End.
type Span struct{ Start, End time.Time }

func spanOf(start time.Time, length time.Duration) Span {
	return Span{start, start.Add(length - time.Nanosecond)}
}

// Parse returns the span that text names, in now's location. Case and spacing do
// not matter. It accepts:
//
//	2027-01-01 14:30:05    also with T or /, unpadded, or cut short after a field
//	2027-01-01T14:30+01:00 also Z, UTC and the location's own abbreviations
//	1 Jan 2027, Jan 1      the output of date and of journalctl too
//	14:30, 2:30pm, noon
//	today, yesterday 14:30, friday, last friday
//	now, 2h, -1h30m, 3 days ago, an hour ago
//	@1798813805
//
// Where the day, week or year is left out, it is the latest that does not put
// the start in the future.
func Parse(text string, now time.Time) (Span, error) {
	span, err := parse(normal(text), now)
	switch {
	case errors.Is(err, ErrNotATime):
		return Span{}, fmt.Errorf("%q is %w", text, err)
	case err != nil:
		return Span{}, fmt.Errorf("time %q %w", text, err)
	case hasCapitalM(text):
		return Span{}, fmt.Errorf(`time %q is ambiguous, since M is months to some programs: write "min" or "mo"`, text)
	}
	return Span{span.Start.In(now.Location()), span.End.In(now.Location())}, nil
}

func normal(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func hasCapitalM(text string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '.' }), "M")
}

// parse takes lower-case text with single spaces. Its errors are predicates, to
// follow the text that they are about.
func parse(text string, now time.Time) (Span, error) {
	if text == "now" {
		return Span{now, now}, nil
	}
	if seconds, ok := strings.CutPrefix(text, "@"); ok {
		return parseUnix(seconds)
	}
	if then, err := parseAgo(text, now); !errors.Is(err, ErrNotATime) {
		return Span{then, then}, err
	}
	r, err := parseReading(text)
	if err != nil {
		return Span{}, err
	}
	return r.resolve(now)
}

func parseUnix(text string) (Span, error) {
	const yearTenThousand = 253402300800
	whole, fraction, hasFraction := strings.Cut(text, ".")
	badFraction := hasFraction && !isNumber(fraction)
	if !isNumber(whole) || badFraction {
		return Span{}, ErrNotATime
	}
	seconds, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || seconds >= yearTenThousand {
		return Span{}, errors.New("is out of range: after @, write seconds since 1970")
	}
	start := time.Unix(seconds, 0)
	if hasFraction {
		nanoseconds, _ := strconv.Atoi((fraction + "00000000")[:9]) // nine digits cannot fail
		start = start.Add(time.Duration(nanoseconds))
	}
	return spanOf(start, precision(len(fraction))), nil
}

// precision returns the unit of a second written to so many decimal places.
func precision(places int) time.Duration {
	unit := time.Second
	for range min(places, 9) {
		unit /= 10
	}
	return unit
}

const digits = "0123456789"

func isNumber(text string) bool { return text != "" && strings.Trim(text, digits) == "" }

// cutRun splits text after its leading characters from set.
func cutRun(text, set string) (run, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}
