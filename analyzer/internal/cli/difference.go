package cli

import (
	"errors"
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// gate returns the only way to the content of a history.
func (s *session) gate(view *store.View, reveal bool) *changes.Gate {
	gate := changes.NewGate(view, s.machine)
	gate.Reveal = reveal
	return gate
}

// gated returns a finding as it may be printed.
func (s *session) gated(f check.Finding) check.Finding {
	return s.quotes.Conceal(s.machine, f)
}

// printDiff writes a diff for a person or for patch, which passes over the notes.
func printDiff(out *output, diff *changes.Diff) error {
	for _, note := range diff.Notes {
		out.line("%s", out.paint(bold, printable.Line(diff.Path+": "+note)))
	}
	if !diff.HasLines() {
		return out.failed()
	}
	out.line("%s", out.paint(bold, "--- "+sideLabel("a", diff.Before)))
	out.line("%s", out.paint(bold, "+++ "+sideLabel("b", diff.After)))
	style := changes.Style{Header: func(text string) string { return out.paint(cyan, text) }}
	if out.terminal || out.colored {
		style.Line = func(op textdiff.Op, text string) string {
			if out.terminal {
				text = printable.Text(text)
			}
			return out.paint(opColor(op), text)
		}
	}
	return diff.WriteHunks(out, style)
}

func opColor(op textdiff.Op) color {
	switch op {
	case textdiff.Added:
		return green
	case textdiff.Removed:
		return red
	}
	return ""
}

// sideLabel names a side as patch reads it: in C's quotes if it has a space or worse.
func sideLabel(prefix string, side changes.Side) string {
	if !side.Kind.Regular() {
		return "/dev/null"
	}
	name := prefix + side.Path
	if printable.Line(name) == name && !strings.ContainsAny(name, ` "\`) {
		return name
	}
	return printable.Octal(name, '"')
}

func newDiffJSON(diff *changes.Diff) (diffJSON, error) {
	var text strings.Builder
	plain := newPlainOutput(&text)
	err := errors.Join(printDiff(plain, diff), plain.Flush())
	return diffJSON{text.String(), unlessUTF8(text.String())}, err
}
