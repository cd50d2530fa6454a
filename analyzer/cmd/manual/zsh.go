package main

import (
	"fmt"
	"strings"
)

func zsh(sc program) string {
	var globals, commands, cases strings.Builder
	for _, spec := range zshOptions(sc.options) {
		fmt.Fprintf(&globals, "\t%s\n", spec)
	}
	for _, c := range sc.visibleCommands() {
		fmt.Fprintf(&commands, "\t%s\n", shellQuote(c.name+":"+brief(c.summary)))
		specs := append([]string{"_arguments -s -S $globals"}, zshOptions(c.options)...)
		if takes := c.takes(); takes.kind == commandLine {
			specs = append(specs, `'(-)1:command:_command_names -e'`, `'*:argument:_files'`)
		} else if len(c.arguments) > 0 {
			specs = append(specs, shellQuote("*:"+strings.Trim(c.arguments[0].usage, "[].")+":"+zshAction(takes)))
		}
		fmt.Fprintf(&cases, "%s)\n\t%s\n\t;;\n", c.name, strings.Join(specs, " \\\n\t\t"))
	}
	return fmt.Sprintf(`#compdef sc
# Completion of SmartConfig's sc. Generated; do not edit.

local curcontext=$curcontext state state_descr line
local -A opt_args
local -a globals=(
%s)
local -a subcommands=(
%s)

_arguments -C $globals '(-)1:command:{_describe command subcommands}' '(-)*::argument:->arguments' && return
[[ $state == arguments ]] || return

case $words[1] in
%sesac
`, &globals, &commands, &cases)
}

var zshHelpEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

// zshOptions returns specs for _arguments; see zshcompsys(1).
func zshOptions(options []option) (specs []string) {
	for _, o := range options {
		for _, spelling := range o.spellings() {
			joiner, operand := "", ""
			if o.placeholder != "" {
				joiner, operand = "+", ":"+o.placeholder+":"+zshAction(o.takes)
				if strings.HasPrefix(spelling, "--") {
					joiner = "="
				}
			}
			specs = append(specs, shellQuote(spelling+joiner+"["+zshHelpEscaper.Replace(brief(o.help))+"]"+operand))
		}
	}
	return specs
}

func zshAction(v value) string {
	switch v.kind {
	case oneOf:
		return "(" + strings.Join(v.words, " ") + ")"
	case anyPath:
		return "_files"
	case directory:
		return "_path_files -/"
	}
	return " "
}
