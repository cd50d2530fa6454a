package conf

import (
	"iter"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/spelling"
)

// Words is a list of names with one space before and after each. As a constant
// it costs nothing when a program starts.
type Words string

// Has reports whether name is one of the words.
func (w Words) Has(name string) bool {
	return name != "" && !strings.Contains(name, " ") && strings.Contains(string(w), " "+name+" ")
}

// Continues reports whether some word starts with text, as it would if text had been cut short.
func (w Words) Continues(text string) bool { return strings.Contains(string(w), " "+text) }

// All yields the words in order.
func (w Words) All() iter.Seq[string] { return strings.FieldsSeq(string(w)) }

// Nearest returns the word that name is most likely a slip for, if any.
func (w Words) Nearest(name string) (string, bool) { return spelling.Nearest(name, w.All()) }

// Listed returns the words with commas between them.
func (w Words) Listed() Prose { return Prose(strings.Join(slices.Collect(w.All()), ", ")) }

// Suggestion returns Nearest as a remark to put after a name.
func (w Words) Suggestion(name string) Prose {
	if word, ok := w.Nearest(name); ok {
		return Prose(" (" + word + "?)")
	}
	return ""
}
