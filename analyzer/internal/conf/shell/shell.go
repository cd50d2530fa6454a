// Package shell reads the values in a parsed shell script, as far as they are
// known without running it. It does no I/O.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Literal returns a word without its quotes. What is expanded at run time becomes a lone "$".
func Literal(parts []syntax.WordPart) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(part.Value)
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(Literal(part.Parts))
		default:
			out.WriteByte('$')
		}
	}
	return out.String()
}

// Assigned returns the value of an assignment, as literal does.
func Assigned(a *syntax.Assign) string {
	if a.Value == nil {
		return ""
	}
	return Literal(a.Value.Parts)
}
