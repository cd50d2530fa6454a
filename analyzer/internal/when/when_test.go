package when

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the tests must not depend on the system's zone files
)

// nowIn returns Wednesday 10 November 2027, 12:00:30, in the named location.
func nowIn(tb testing.TB, name string) time.Time {
	tb.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		tb.Fatal(err)
	}
	return time.Date(2027, time.November, 10, 12, 0, 30, 0, location)
}

type accepted struct {
	start  string
	length time.Duration
	texts  []string
}

func (a accepted) check(t *testing.T, now time.Time) {
	t.Helper()
	for _, text := range a.texts {
		span, err := Parse(text, now)
		start, length := span.Start.Format(time.RFC3339Nano), span.End.Sub(span.Start)+time.Nanosecond
		if err != nil || start != a.start || length != a.length {
			t.Errorf("Parse(%q) = %s for %v, error %v; want %s for %v", text, start, length, err, a.start, a.length)
		}
	}
}

const instant = time.Nanosecond

func acceptedInBerlin() []accepted {
	return []accepted{
		{"2027-01-01T00:00:00+01:00", day, []string{
			"2027-01-01", "2027/1/1", "2027.01.01", "1 Jan 2027", "January 1st, 2027", "01-Jan-2027", "jan 1", "1st of January", "01/01/2027",
		}},
		{"2027-01-01T14:30:00+01:00", time.Minute, []string{
			"2027-01-01 14:30", "2027-1-1t14:30", " 2027/01/01 \t 2:30 PM ", "Jan  1 14:30", "14:30 1 jan 2027", "2027-01-01_14:30",
			"2027-01-01 13:30 UTC", "2027-01-01 15:30 UTC+2", "2027-01-01T19:00+05:30", "2027-01-01 14:30 CET",
		}},
		{"2027-01-01T14:30:05+01:00", time.Second, []string{
			"2027-01-01 14:30:5", "2027-01-01T13:30:05Z", "2027-01-01T08:30:05-05:00", "2027-01-01 14:30:05 +0100 CET", "@1798810205",
			"Fri Jan  1 14:30:05 CET 2027", "Fri Jan  1 02:30:05 PM CET 2027", "Fri 01 Jan 2027 01:30:05 PM UTC",
			"Fri, 01 Jan 2027 14:30:05 +0100", "Fri Jan 1 17:30:05 +04 2027", "Fri 2027-01-01 14:30:05 CET", "Jan 01 14:30:05",
		}},
		{"2027-01-01T14:30:05.25+01:00", 10 * time.Millisecond, []string{"2027-01-01T13:30:05.25Z", "2027-01-01T14:30:05,25+01:00", "@1798810205.25"}},
		{"2027-04-13T00:00:00+02:00", day, []string{"13/04/2027", "04/13/2027", "13.4.2027"}},
		{"2026-12-24T00:00:00+01:00", day, []string{"Dec 24"}},
		{"2024-02-29T00:00:00+01:00", day, []string{"29 feb"}},
		{"2030-01-01T00:00:00+01:00", day, []string{"2030-01-01"}},

		{"2027-11-10T00:00:00+01:00", day, []string{"today", "Wednesday"}},
		{"2027-11-09T00:00:00+01:00", day, []string{"YESTERDAY", "tue", "tues", "last tuesday"}},
		{"2027-11-03T00:00:00+01:00", day, []string{"last wed"}},
		{"2027-11-03T14:30:00+01:00", time.Minute, []string{"wednesday 14:30"}},
		{"2027-11-09T14:30:00+01:00", time.Minute, []string{"14:30", "2:30pm", "2:30 p.m.", "yesterday 14:30", "yesterday at 2:30pm", "14:30 yesterday", "13:30z"}},
		{"2027-11-10T12:00:00+01:00", time.Minute, []string{"12:00", "noon", "12pm", "today 12 PM"}},
		{"2027-11-10T00:00:00+01:00", time.Minute, []string{"0:0", "midnight", "12am"}},

		{"2027-11-10T12:00:30+01:00", instant, []string{"now", "0s"}},
		{"2027-11-10T11:00:30+01:00", instant, []string{"1h", "-1h", "an hour ago", "60 min ago", "last hour"}},
		{"2027-11-10T10:30:30+01:00", instant, []string{"1h30m", "1.5h", "1 hour, 30 minutes ago", "an hour and 30 mins ago"}},
		{"2027-11-07T12:00:30+01:00", instant, []string{"3d", "3 Days  Ago"}},
		{"2027-10-10T12:00:30+02:00", instant, []string{"a month ago", "1mo"}},

		{"2027-03-28T00:00:00+01:00", 23 * time.Hour, []string{"2027-03-28"}},
		{"2027-10-31T00:00:00+02:00", 25 * time.Hour, []string{"2027-10-31"}},
		{"2027-10-31T02:30:00+02:00", time.Minute, []string{"2027-10-31 02:30 CEST", "2027-10-31T02:30+02:00"}},
		{"2027-10-31T02:30:00+01:00", time.Minute, []string{"2027-10-31 02:30 CET"}},
	}
}

func TestAccepted(t *testing.T) {
	for _, a := range acceptedInBerlin() {
		a.check(t, nowIn(t, "Europe/Berlin"))
	}
}

func TestDayWhoseMidnightWasSkipped(t *testing.T) {
	now := nowIn(t, "America/Sao_Paulo")
	accepted{"2018-11-04T01:00:00-02:00", 23 * time.Hour, []string{"2018-11-04"}}.check(t, now)
	accepted{"2018-11-03T00:00:00-03:00", day, []string{"2018-11-03"}}.check(t, now)
}

func TestMonthAgoStaysInThatMonth(t *testing.T) {
	now := time.Date(2027, time.March, 31, 9, 0, 0, 0, time.UTC)
	accepted{"2027-02-28T09:00:00Z", instant, []string{"1 month ago"}}.check(t, now)
}

func TestRefusedWithAdvice(t *testing.T) {
	now := nowIn(t, "Europe/Berlin")
	for text, want := range map[string]string{
		"03/04/2027":             "write 2027-04-03 for 3 April, or 2027-03-04 for 4 March",
		"3.4.2027 14:30":         "is ambiguous",
		"03/04/27":               "is ambiguous",
		"3/4":                    "is ambiguous",
		"1 Jan 27":               "write the year in full",
		"2027-10-31 02:30":       "twice: write 2027-10-31T02:30:00+02:00 or 2027-10-31T02:30:00+01:00",
		"2027-03-28 02:30":       "never happened, as the clocks went forward: write 2027-03-28T03:00:00+02:00",
		"2027-01-01 14:30 IST":   "IST was not the local zone",
		"2027-01-01 14:30 +9900": "no such zone",
		"2027-02-30":             "no such date",
		"feb 30":                 "no such date",
		"25:00":                  "no such time of day",
		"13pm":                   "no such time of day",
		"Mon 2027-01-01":         "2027-01-01 is a Friday",
		"1.5 months ago":         "write it in days",
		"99999999999999 days":    "too long ago",
		"@1798810205000":         "seconds since 1970",
	} {
		_, err := Parse(text, now)
		if err == nil || errors.Is(err, ErrNotATime) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), text) {
			t.Errorf("Parse(%q): error = %v, want one that names it and says %q", text, err, want)
		}
	}
}

func TestNotATime(t *testing.T) {
	for _, text := range []string{
		"", " ", "1432", "2027", "20270101", "-5", "s1400", "boot", "good", "before-upgrade", "v1.2.3", "1.2.3", "24.04", "may", "jan-2027",
		"release-2027-01-01", "2027-01-01-fix", "friday-deploy", "2fa", "ago", "last", "utc", "@home", "a", "pm",
	} {
		if span, err := Parse(text, nowIn(t, "UTC")); !errors.Is(err, ErrNotATime) {
			t.Errorf("Parse(%q) = %v, %v, want ErrNotATime", text, span, err)
		}
	}
}

func TestLengths(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "300ms": 300 * time.Millisecond, "90s": 90 * time.Second, "5min": 5 * time.Minute, " 5 Minutes ": 5 * time.Minute,
		"1h30m": 90 * time.Minute, "1.5h": 90 * time.Minute, "an hour": time.Hour, "2d": 48 * time.Hour,
	} {
		if got, err := ParseLength(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "5", "-1s", "5M", "1mo", "5 min ago", "soon", "99999999999h"} {
		if got, err := ParseLength(text); err == nil {
			t.Errorf("%q: got %v, want a refusal", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, a := range acceptedInBerlin() {
		for _, text := range a.texts {
			f.Add(text)
		}
	}
	now := nowIn(f, "Europe/Berlin")
	f.Fuzz(func(t *testing.T, text string) {
		span, err := Parse(text, now)
		switch {
		case isNumber(text) && !errors.Is(err, ErrNotATime):
			t.Fatalf("the integer %s was taken for a time", text)
		case err != nil:
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("error of more than a line: %v", err)
			}
		case span.End.Before(span.Start) || span.End.Sub(span.Start) > 26*time.Hour || span.Start.Location() != now.Location():
			t.Fatalf("Parse(%q) = %v", text, span)
		}
	})
}
