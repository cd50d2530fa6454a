package when

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// parseDate returns the days that words may mean, latest first: more than one
// only if they leave out the year.
func parseDate(words []string, today time.Time) ([]time.Time, error) {
	text := strings.Join(words, " ")
	switch text {
	case "today":
		return []time.Time{today}, nil
	case "yesterday":
		return []time.Time{today.AddDate(0, 0, -1)}, nil
	}

	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" -/.,", r) })
	month := slices.IndexFunc(fields, func(f string) bool { return monthNamed(f) != 0 })
	var numbers []string
	for i, field := range fields {
		number, suffix := cutRun(field, digits)
		if i == month {
			continue
		}
		if number == "" || len(number) > 4 || !slices.Contains([]string{"", "st", "nd", "rd", "th"}, suffix) {
			return nil, ErrNotATime
		}
		numbers = append(numbers, number)
	}
	if month < 0 {
		return numericDate(numbers, text)
	}
	return namedDate(strconv.Itoa(int(monthNamed(fields[month]))), numbers, today)
}

func monthNamed(word string) time.Month {
	for m := time.January; m <= time.December; m++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(m.String()), word) {
			return m
		}
	}
	return 0
}

func isYear(number string) bool { return len(number) == 4 }

// dateOf returns the date with these fields in a slice, as parseDate does.
func dateOf(year, month, day string) ([]time.Time, error) {
	date, err := time.ParseInLocation("2006 1 2", year+" "+month+" "+day, time.UTC)
	if err != nil {
		return nil, errors.New("has no such date: write year, month and day, like 2027-01-31")
	}
	return []time.Time{date}, nil
}

func numericDate(n []string, text string) ([]time.Time, error) {
	switch {
	case len(n) == 3 && isYear(n[0]):
		return dateOf(n[0], n[1], n[2])
	case len(n) == 3 && isYear(n[2]):
		dayFirst, dayErr := dateOf(n[2], n[1], n[0])
		monthFirst, monthErr := dateOf(n[2], n[0], n[1])
		if dayErr != nil {
			return monthFirst, monthErr
		}
		if monthErr == nil && !dayFirst[0].Equal(monthFirst[0]) {
			const advice = "2006-01-02 for 2 January"
			return nil, fmt.Errorf("is ambiguous: write %s, or %s", dayFirst[0].Format(advice), monthFirst[0].Format(advice))
		}
		return dayFirst, nil
	case len(n) > 1 && len(n) <= 3 && strings.Contains(text, "/"): // 1.2.3 and 24-04 are likelier tags
		return nil, errors.New("is ambiguous: write year, month and day, like 2027-01-31")
	}
	return nil, ErrNotATime
}

func namedDate(month string, n []string, today time.Time) ([]time.Time, error) {
	switch {
	case len(n) == 2 && isYear(n[0]):
		return dateOf(n[0], month, n[1])
	case len(n) == 2 && isYear(n[1]):
		return dateOf(n[1], month, n[0])
	case len(n) == 2:
		return nil, errors.New("is ambiguous: write the year in full, like 31 Jan 2027")
	case len(n) != 1 || isYear(n[0]):
		return nil, ErrNotATime
	}

	const leapGap = 8 // the most years from one 29 February to the next
	var dates []time.Time
	var lastErr error
	for year := today.Year(); year >= today.Year()-leapGap; year-- {
		date, err := dateOf(strconv.Itoa(year), month, n[0])
		dates = append(dates, date...)
		lastErr = err
	}
	if len(dates) == 0 {
		return nil, lastErr
	}
	return dates, nil
}
