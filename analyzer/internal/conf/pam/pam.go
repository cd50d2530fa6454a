// Package pam parses the files of /etc/pam.d, after pam.conf(5), and works out
// whether a stack of modules can succeed at all. It does no I/O.
package pam

import (
	"strings"

	"smartconfig/analyzer/internal/conf"
)

// Rule is one line.
type Rule struct {
	Line int
	// Type is auth, account, session or password; empty for @include, and for a mistake in it.
	Type string
	// Quiet is set by a leading "-", which keeps a missing module out of the log. The rule fails all the same.
	Quiet   bool
	Control Control
	// Module is a module's name or path, or that of the file to include.
	Module string
	Args   []string
	// Include and Substack say that Module is a file of rules.
	Include, Substack bool
	// Mistake, if any, is why the library makes this rule always fail.
	Mistake conf.Fault
}

// Types returns the kinds of stack.
func Types() [4]string { return [...]string{"auth", "account", "session", "password"} }

// Parse reads a whole file.
func Parse(text string) (rules []Rule) {
	number, start, joined := 0, 0, ""
	for line := range strings.Lines(text) {
		number++
		line, _, commented := strings.Cut(line, "#")
		line = strings.Trim(line, " \t\n")
		if line == "" {
			continue
		}
		if joined == "" {
			start = number
		}
		if before, continued := strings.CutSuffix(line, `\`); continued && !commented {
			joined += before + " "
			continue
		}
		rules, joined = append(rules, parseRule(start, joined+line)), ""
	}
	return rules
}

// cutField takes a word, or all that is within brackets. A carriage return is no blank.
func cutField(text string) (field, rest string) {
	text = strings.TrimLeft(text, " \t")
	if inside, ok := strings.CutPrefix(text, "["); ok {
		field, rest, _ = strings.Cut(inside, "]")
		return field, rest
	}
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], text[end:]
}

func parseRule(line int, text string) Rule {
	r := Rule{Line: line, Control: Control{otherwise: bad}}
	kind, text := cutField(text)
	control, text := cutField(text)
	kind = strings.ToLower(kind)
	if kind == "@include" && control != "" {
		return Rule{Line: line, Include: true, Module: control}
	}
	r.Module, text = cutField(text)
	r.Args = strings.Fields(text)
	kind, r.Quiet = strings.CutPrefix(kind, "-")
	for _, known := range Types() {
		if kind == known {
			r.Type = kind
		}
	}
	parsed, ok := parseControl(control)
	control = strings.ToLower(control)
	if ok {
		r.Control = parsed
	}
	switch {
	case kind == "\r":
		r.Mistake = conf.Faultf("pam/crlf", "the line ends in a carriage return")
	case r.Type == "":
		r.Mistake = conf.Faultf("pam/bad-type", "the line does not start with auth, account, session or password")
	case r.Module == "":
		r.Mistake = conf.Faultf("pam/no-module", "the line names no module")
	case control == "include" || control == "substack":
		r.Include, r.Substack = control == "include", control == "substack"
	case !ok:
		r.Mistake = conf.Faultf("pam/bad-control", "the control is not required, requisite, sufficient, optional or a valid list in brackets")
	}
	return r
}
