// Package plural puts a number before its noun. The number is bare digits, which a
// script can read and which a person cannot take for a decimal fraction.
package plural

import (
	"strconv"

	"github.com/dustin/go-humanize/english"
)

// Count returns a phrase such as "1 path" or "1200 entries".
func Count(n int, noun string) string {
	return strconv.Itoa(n) + " " + english.PluralWord(n, noun, "")
}
