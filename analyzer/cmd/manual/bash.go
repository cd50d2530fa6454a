package main

import (
	"fmt"
	"slices"
	"strings"
)

// bashCompleter needs nothing from the bash-completion package, which only loads it.
const bashCompleter = `
_smartconfig() {
	local current=${COMP_WORDS[COMP_CWORD]} command= option= takes= words= word i
	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $option ]]; then
			[[ $word == = ]] || option= # bash splits --option=value in three
		elif [[ $word == -* ]]; then
			_smartconfig_value "$command" "$word" && option=$word
		elif [[ ! $command ]]; then
			command=$word
		elif _smartconfig_value "$command" '' && [[ $takes == command ]]; then
			compopt -o default # the rest belongs to another program
			return
		fi
	done

	if [[ $option ]]; then
		current=${current#=}
		_smartconfig_value "$command" "$option"
	elif [[ $current == -* ]]; then
		_smartconfig_options "$command"
	else
		_smartconfig_value "$command" ''
	fi
	case $takes in
	words) mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current") ;;
	command) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
	directory) compopt -o dirnames ;;
	path) compopt -o default ;;
	esac
	return 0
}

complete -F _smartconfig sc
`

func bash(sc program) string {
	var values, options strings.Builder
	addValues := func(command string, options []option) {
		for _, o := range options {
			if o.placeholder != "" {
				patterns := command + ":" + strings.Join(o.spellings(), " | "+command+":")
				fmt.Fprintf(&values, "\t%s) %s ;;\n", patterns, bashValue(o.takes))
			}
		}
	}
	addValues("*", sc.options)
	var names []string
	for _, c := range sc.visibleCommands() {
		names = append(names, c.name)
		addValues(c.name, c.options)
		fmt.Fprintf(&values, "\t%s:) %s ;;\n", c.name, bashValue(c.takes()))
		fmt.Fprintf(&options, "\t%s) %s ;;\n", c.name, bashOptions(slices.Concat(c.options, sc.options)))
	}
	return fmt.Sprintf(`# Completion of SmartConfig's sc. Generated; do not edit.

# Says what follows a command's option, or the command itself. It fails for a switch.
_smartconfig_value() {
	takes=
	case $1:$2 in
%s	:) %s ;;
	*) return 1 ;;
	esac
}

_smartconfig_options() {
	case $1 in
%s	*) %s ;;
	esac
}
%s`, &values, bashValue(value{oneOf, names}), &options, bashOptions(sc.options), bashCompleter)
}

func bashOptions(options []option) string {
	var words []string
	for _, o := range options {
		words = append(words, o.spellings()...)
	}
	return bashValue(value{oneOf, words})
}

func bashValue(v value) string {
	switch v.kind {
	case oneOf:
		return "takes=words words=" + shellQuote(strings.Join(v.words, " "))
	case anyPath:
		return "takes=path"
	case directory:
		return "takes=directory"
	case commandLine:
		return "takes=command"
	}
	return "takes=text"
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
