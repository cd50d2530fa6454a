package main

import (
	"fmt"
	"strings"
)

func fish(sc program) string {
	var valued []string
	for _, o := range sc.options {
		if o.placeholder != "" {
			valued = append(valued, o.spellings()...)
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, `# Completion of SmartConfig's sc. Generated; do not edit.

# Succeeds if the command typed so far is the one named, or none is and none is named.
function __smartconfig_in
    set -l words (commandline -opc)[2..]
    while string match -q -- '-*' $words[1]
        contains -- $words[1] %s; and set -e words[1]
        set -e words[1]
    end
    test "$words[1]" = "$argv[1]"
end

complete -c sc -f
`, strings.Join(valued, " "))
	fishOptions(&out, "complete -c sc", sc.options)
	for _, c := range sc.visibleCommands() {
		fmt.Fprintf(&out, "\ncomplete -c sc -n __smartconfig_in -a %s -d %s\n", c.name, fishQuote(brief(c.summary)))
		within := "complete -c sc -n " + fishQuote("__smartconfig_in "+c.name)
		if offer := fishOffer(c.takes()); offer != "" {
			fmt.Fprintln(&out, within+offer)
		}
		fishOptions(&out, within, c.options)
	}
	return out.String()
}

func fishOptions(out *strings.Builder, complete string, options []option) {
	for _, o := range options {
		line := complete + " -l " + o.long
		if o.short != "" {
			line += " -s " + o.short
		}
		if o.placeholder != "" && o.takes.kind == anyPath {
			line += " -r -F" // fish refuses -x with -F
		} else if o.placeholder != "" {
			line += " -x" + fishOffer(o.takes)
		}
		fmt.Fprintln(out, line, "-d", fishQuote(brief(o.help)))
	}
}

func fishOffer(v value) string {
	switch v.kind {
	case oneOf:
		return " -a " + fishQuote(strings.Join(v.words, " "))
	case anyPath:
		return " -F"
	case directory:
		return " -a '(__fish_complete_directories)'"
	case commandLine:
		return " -a '(__fish_complete_subcommand --fcs-skip=2)'"
	}
	return ""
}

var fishEscaper = strings.NewReplacer(`\`, `\\`, "'", `\'`)

func fishQuote(text string) string { return "'" + fishEscaper.Replace(text) + "'" }
