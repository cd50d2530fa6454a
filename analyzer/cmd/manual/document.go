package main

import "strings"

// A block is one of the types below. In running text, `backquotes` mark what is typed.
type block interface{ isBlock() }

type (
	heading    string
	subheading string
	paragraph  string
	example    string // lines that are kept as they are
	terms      []term
)

type term struct{ name, meaning string }

func (heading) isBlock()    {}
func (subheading) isBlock() {}
func (paragraph) isBlock()  {}
func (example) isBlock()    {}
func (terms) isBlock()      {}

func code(text string) string { return "`" + text + "`" }

// mapSpans rewrites running text, with one function for what is in backquotes and one for the rest.
func mapSpans(text string, plain, typed func(string) string) string {
	spans := strings.Split(text, "`")
	for i, span := range spans {
		if i%2 == 0 {
			spans[i] = plain(span)
		} else {
			spans[i] = typed(span)
		}
	}
	return strings.Join(spans, "")
}

// parseHelp reads a command's help: paragraphs, and examples indented by a tab.
func parseHelp(help string) (blocks []block) {
	for text := range strings.SplitSeq(help, "\n\n") {
		if lines, indented := strings.CutPrefix(text, "\t"); indented {
			blocks = append(blocks, example(strings.ReplaceAll(lines, "\n\t", "\n")))
		} else if text != "" {
			blocks = append(blocks, paragraph(strings.ReplaceAll(text, "\n", " ")))
		}
	}
	return blocks
}
