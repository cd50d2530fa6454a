package render

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/plural"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/printable"
)

// Count returns a number with its noun, such as "1 path" or "3 entries".
func Count(n int, noun string) string { return plural.Count(n, noun) }

// Bytes returns a size such as "482 KiB".
func Bytes(n int64) string { return humanize.IBytes(uint64(n)) }

// Path returns a path for running text, where it is never broken.
func Path(path string) string { return term.Tied(printable.Line(path)) }

// Finding returns a finding with its place, for running text.
func Finding(f check.Finding) string { return term.Tied(Place(f)) + ": " + f.Message }

// Place returns a finding's file and line as compilers write them.
func Place(f check.Finding) string {
	if f.Line == 0 {
		return printable.Line(f.Path)
	}
	return fmt.Sprintf("%s:%d", printable.Line(f.Path), f.Line)
}

// ErasureVerb says what a prune or a purge does to old versions.
func ErasureVerb(plan app.Erasure) string {
	if plan.Purge {
		return "erase"
	}
	return "drop"
}
