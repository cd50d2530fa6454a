package render

import (
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/term"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/printable"
)

// WriteDiff writes a diff for a person or for patch, which passes over its notes.
// A write error is kept by out.
func WriteDiff(out *term.Output, diff *changes.Diff) {
	for _, note := range diff.Notes {
		out.Line("%s", out.Paint(term.Bold, printable.Line(diff.Path+": "+note)))
	}
	if !diff.HasLines() {
		return
	}
	out.Line("%s", out.Paint(term.Bold, "--- "+sideLabel("a", diff.Before)))
	out.Line("%s", out.Paint(term.Bold, "+++ "+sideLabel("b", diff.After)))
	_ = diff.WriteHunks(out, diffStyle(out))
}

// diffStyle leaves the bytes as they are in a pipe, so that patch can apply them.
func diffStyle(out *term.Output) changes.Style {
	if !out.IsTerminal() && !out.IsColored() {
		return changes.Style{}
	}
	return changes.Style{
		Header: func(text string) string { return out.Paint(term.Cyan, text) },
		Line: func(op textdiff.Op, text string) string {
			if out.IsTerminal() {
				text = printable.Text(text)
			}
			return out.Paint(OpColor(op), text)
		},
	}
}

// OpColor returns the colour of a diff's line.
func OpColor(op textdiff.Op) term.Color {
	switch op {
	case textdiff.Added:
		return term.Green
	case textdiff.Removed:
		return term.Red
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
