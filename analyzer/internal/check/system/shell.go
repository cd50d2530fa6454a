package system

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
)

// maxScript bounds the parser's work, and its stack, on a file that is no script.
const maxScript = 256 << 10

// Script parses a file that a shell sources, and reports what stops that with
// the given outcome. It returns nil if the file is missing or does not parse.
// The grammar is bash's, which takes nearly all that other shells do.
func Script(p *check.Pass, file string, outcome conf.Prose) *syntax.File {
	text, state := p.Text(file)
	if state != check.Present {
		return nil
	}
	if len(text) > maxScript {
		p.Add(check.Unchecked, check.At(file), "script/too-large", "is too large to be checked as a script")
		return nil
	}
	// The parser forgives these, and shells do not.
	if before, _, found := strings.Cut(text, "\r\n"); found && strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		p.Add(check.Warning, check.AtLine(file, strings.Count(before, "\n")+1), "script/crlf", "has Windows line endings: %s", outcome)
		return nil
	}
	// It also insists on UTF-8, which no shell does.
	text = strings.ToValidUTF8(text, "?")
	parsed, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")

	if err != nil {
		// The parser's own words would quote the file.
		if failure, ok := errors.AsType[syntax.ParseError](err); ok {
			p.Add(check.Warning, check.AtLine(file, int(failure.Pos.Line())), "script/syntax", "shell syntax error: %s", outcome)
		}
		return nil
	}
	return parsed
}

// AtNode returns the place of a part of a script.
func AtNode(file string, node syntax.Node) check.Place {
	return check.AtLine(file, int(node.Pos().Line()))
}
