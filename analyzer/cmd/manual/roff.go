package main

import (
	"fmt"
	"regexp"
	"strings"
)

// roff follows man(7). The page has no date, so that a package can be built again byte for byte.
func roff(page manPage) string {
	var out strings.Builder
	fmt.Fprintf(&out, ".TH %s 8 \"\" SmartConfig \"SmartConfig Manual\"\n.nh\n.ad l\n", strings.ToUpper(page.name))
	fmt.Fprintf(&out, ".SH NAME\n%s \\- %s\n", page.name, roffText(page.summary))
	space := "" // a heading brings its own
	for _, b := range page.blocks {
		switch b := b.(type) {
		case heading:
			fmt.Fprintf(&out, ".SH %s\n", strings.ToUpper(string(b)))
			space = ""
			continue
		case subheading:
			fmt.Fprintf(&out, ".SS %s\n", b)
			space = ""
			continue
		case paragraph:
			fmt.Fprintf(&out, "%s%s\n", space, roffText(string(b)))
		case example:
			fmt.Fprintf(&out, "%s.EX\n%s\n.EE\n", space, roffEscape(string(b)))
		case terms:
			for _, t := range b {
				fmt.Fprintf(&out, ".TP\n%s\n%s\n", roffText(t.name), roffText(t.meaning))
			}
		}
		space = ".PP\n"
	}
	return out.String()
}

var (
	// Left alone, these are typeset as characters that no shell understands.
	roffEscaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`, "^", `\(ha`)
	leadingDot  = regexp.MustCompile(`(?m)^\.`)
)

func roffEscape(text string) string {
	return leadingDot.ReplaceAllLiteralString(roffEscaper.Replace(text), `\&.`)
}

func roffText(text string) string {
	return mapSpans(text, roffEscape, func(typed string) string { return `\fB` + roffEscape(typed) + `\fR` })
}
