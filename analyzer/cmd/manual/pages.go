package main

import (
	"slices"
	"strings"
)

const synopsis = example("sc [OPTION]... COMMAND [ARGUMENT]...")

// reference is the whole manual of sc as one page.
func reference(sc program) []block {
	blocks := slices.Concat([]block{synopsis}, parseHelp(sc.description), commandIndex(sc), conventions(sc))
	for _, g := range sc.groups {
		blocks = append(blocks, heading(g.title))
		for _, c := range g.commands {
			blocks = append(blocks, subheading("sc "+c.name), paragraph(c.summary), example(c.usage()))
			if parameters := c.parameters(); len(parameters) > 0 {
				blocks = append(blocks, parameters)
			}
			blocks = append(blocks, parseHelp(c.detail)...)
		}
	}
	return append(append(blocks, heading("JSON objects")), reportsOf("")...)
}

type manPage struct {
	name, summary string
	blocks        []block
}

func manPages(sc program) []manPage {
	pages := []manPage{recorderPage, {
		"sc", "show what changed in a machine's configuration, and put it back",
		slices.Concat(
			[]block{heading("Synopsis"), synopsis, heading("Description")}, parseHelp(sc.description),
			commandIndex(sc), conventions(sc),
			[]block{heading("See also"), paragraph("`scd-recorder`(8), and a page for each command, such as `sc-log`(8).")},
		),
	}}
	for _, c := range sc.commands() {
		blocks := append([]block{heading("Synopsis"), example(c.usage()), heading("Description"), paragraph(c.summary)}, parseHelp(c.detail)...)
		if parameters := c.parameters(); len(parameters) > 0 {
			blocks = append(blocks, heading("Options"), parameters)
		}
		if objects := reportsOf(c.name); len(objects) > 0 {
			blocks = append(append(blocks, heading("JSON")), objects...)
		}
		blocks = append(blocks, heading("See also"), paragraph("`sc`(8), for the global options, points, paths and exit codes."))
		pages = append(pages, manPage{"sc-" + c.name, strings.ToLower(c.summary[:1]) + brief(c.summary[1:]), blocks})
	}
	return pages
}

func commandIndex(sc program) []block {
	var index terms
	for _, c := range sc.commands() {
		index = append(index, term{code(c.name), c.summary})
	}
	return []block{heading("Commands"), index}
}

func (c command) parameters() (list terms) {
	for _, a := range c.arguments {
		list = append(list, term{code(a.usage), a.help})
	}
	return append(list, optionTerms(c.options)...)
}

func optionTerms(options []option) (list terms) {
	for _, o := range options {
		list = append(list, term{code(strings.TrimSpace(strings.Join(o.spellings(), ", ") + " " + o.placeholder)), o.help})
	}
	return list
}
