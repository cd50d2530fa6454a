package rules

import (
	"fmt"
	"strconv"
)

// A LineError is a mistake in a scope file. Its cause is one short line, safe to print.
type LineError struct {
	Line  int
	Cause string
}

func (e *LineError) Error() string {
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// quote makes a user's text fit for a cause.
func quote(text string) string {
	const longest = 100
	if len(text) > longest {
		return strconv.Quote(text[:longest]) + "..."
	}
	return strconv.Quote(text)
}
