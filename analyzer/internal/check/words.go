package check

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/spelling"
)

// words is a list of names with one space before and after each. As a constant
// it costs nothing when a program starts.
type words string

func (w words) has(name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(string(w), " "+name+" ")
}

// continues reports whether some word starts with text, as it would if text had been cut short.
func (w words) continues(text string) bool { return strings.Contains(string(w), " "+text) }

func (w words) all() iter.Seq[string] { return strings.FieldsSeq(string(w)) }

func (w words) nearest(name string) (string, bool) { return spelling.Nearest(name, w.all()) }

// suggestion returns nearest as a remark to put after a name.
func (w words) suggestion(name string) string {
	if word, ok := w.nearest(name); ok {
		return " (" + word + "?)"
	}
	return ""
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// quote returns a name from a file, fit for a message. What follows "=" may be a
// secret, and so may a long run of anything, so neither is shown.
func quote(name string) string {
	const longest = 48
	name, _, _ = strings.Cut(withoutPassword(name), "=")
	if len(name) > longest {
		name = name[:12] + "..."
	}
	return strconv.Quote(name)
}
