package check

import (
	"iter"
	"slices"
	"strconv"
	"strings"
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

// nearest returns the word that name is most likely a slip for, if any.
func (w words) nearest(name string) (nearest string, ok bool) {
	best := 2 // a short word is two slips away from too many others
	if len(name) >= 7 {
		best = 3
	}
	for word := range w.all() {
		if max(len(word)-len(name), len(name)-len(word)) >= best {
			continue
		}
		if distance := slips(strings.ToLower(name), strings.ToLower(word)); distance < best {
			best, nearest = distance, word
		}
	}
	return nearest, nearest != ""
}

// suggestion returns nearest as a remark to put after a name.
func (w words) suggestion(name string) string {
	if word, ok := w.nearest(name); ok {
		return " (" + word + "?)"
	}
	return ""
}

// slips counts the insertions, deletions, changes and swaps of neighbours between a and b.
func slips(a, b string) int {
	var before, last []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = last[j-1]
			default:
				row[j] = 1 + min(last[j-1], last[j], row[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+before[j-2])
				}
			}
		}
		before, last = last, row
	}
	return last[len(b)]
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
