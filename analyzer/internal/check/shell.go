package check

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxScript bounds the parser's work, and its stack, on a file that is no script.
const maxScript = 256 << 10

// script parses a file that a shell sources, and reports what stops that with
// the given outcome. It returns nil if the file is missing or does not parse.
// The grammar is bash's, which takes nearly all that other shells do.
func (p *pass) script(file, outcome string) *syntax.File {
	text, state := p.text(file)
	if state != present {
		return nil
	}
	if len(text) > maxScript {
		p.add(Unchecked, at(file), "is too large to be checked as a script")
		return nil
	}
	// The parser forgives these, and shells do not.
	if before, _, found := strings.Cut(text, "\r\n"); found && strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		p.add(Warning, atLine(file, strings.Count(before, "\n")+1), "has Windows line endings: %s", outcome)
		return nil
	}
	// It also insists on UTF-8, which no shell does.
	text = strings.ToValidUTF8(text, "?")
	parsed, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err == nil {
		return parsed
	}
	// The parser's own words would quote the file.
	if failure, ok := errors.AsType[syntax.ParseError](err); ok {
		p.add(Warning, atLine(file, int(failure.Pos.Line())), "shell syntax error: %s", outcome)
	}
	return nil
}

// literal returns a word without its quotes. What is expanded at run time becomes a lone "$".
func literal(parts []syntax.WordPart) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(part.Value)
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			out.WriteString(literal(part.Parts))
		default:
			out.WriteByte('$')
		}
	}
	return out.String()
}

// assigned returns the value of an assignment, as literal does.
func assigned(a *syntax.Assign) string {
	if a.Value == nil {
		return ""
	}
	return literal(a.Value.Parts)
}

func placeOf(file string, node syntax.Node) place { return atLine(file, int(node.Pos().Line())) }
