// Package nsswitch parses nsswitch.conf as the GNU C library does. It does no I/O.
package nsswitch

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/conftext"
)

// Path is where a machine keeps the file.
const Path = "/etc/nsswitch.conf"

// Order is one line of nsswitch.conf.
type Order struct {
	Line     int
	Database string
	Sources  []string
	// BadAction is set if an action in brackets is malformed.
	BadAction bool
}

// Parse follows the GNU C library, for which since 2.33 a "#" within a
// line starts no comment: what follows are more sources, which do not exist.
func Parse(text string) (orders []Order) {
	for number, line := range conftext.Settings(text) {
		end := strings.IndexAny(line+":", ": \t")
		order := Order{Line: number, Database: line[:end]}
		for rest := strings.TrimLeft(line[end:], ": \t"); rest != ""; {
			sources, actions, opened := strings.Cut(rest, "[")
			order.Sources = append(order.Sources, conftext.Fields(sources)...)
			var closed bool
			actions, rest, closed = strings.Cut(actions, "]")
			valid := closed && validActions(actions)
			if opened && !valid {
				order.BadAction = true
			}
		}
		orders = append(orders, order)
	}
	return orders
}

func validActions(text string) bool {
	parts := conftext.Fields(strings.ReplaceAll(strings.ToLower(text), "=", " = "))
	for action := range slices.Chunk(parts, 3) {
		if len(action) < 3 || !conf.Words(" success notfound unavail tryagain ").Has(strings.TrimPrefix(action[0], "!")) ||
			action[1] != "=" || !conf.Words(" return continue merge ").Has(action[2]) {
			return false
		}
	}
	return len(parts) > 0
}

// Intended drops what was meant as a comment.
func Intended(sources []string) []string {
	if i := slices.IndexFunc(sources, func(source string) bool { return source[0] == '#' }); i >= 0 {
		return sources[:i]
	}
	return sources
}
