package when

import "time"

// Second writes a time as the log shows it. Given back as a point, it includes that second.
func Second(t time.Time) string { return t.Local().Format(time.DateTime) }

// Minute writes a time for running text.
func Minute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
