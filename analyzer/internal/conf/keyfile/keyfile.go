// Package keyfile parses GLib's key files, in which NetworkManager keeps its
// settings and its profiles. It does no I/O.
package keyfile

import (
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/conftext"
)

// Setting is one assignment.
type Setting struct {
	Line              int
	Group, Key, Value string
}

// File is what a key file says. GLib refuses the whole of one that has a Mistake.
type File struct {
	Settings    []Setting
	Mistake     conf.Fault
	MistakeLine int
}

// Parse reads a file as far as its first mistake.
func Parse(text string) (f File) {
	group := ""
	for number, line := range conftext.Settings(text) {
		key, value, assigns := strings.Cut(line, "=")
		switch {
		case len(line) > len("[]") && line[0] == '[' && strings.IndexByte(line, ']') == len(line)-1:
			group = line[1 : len(line)-1]
		case !assigns || key == "":
			f.Mistake = conf.Faultf("keyfile/bad-line", `the line is no [group], setting or "#" comment`)
		case group == "":
			f.Mistake = conf.Faultf("keyfile/no-group", "the setting stands before any [group]")
		default:
			f.Settings = append(f.Settings, Setting{number, group, strings.TrimSpace(key), strings.TrimSpace(value)})
		}
		if f.Mistake.Found() {
			f.MistakeLine = number
			break
		}
	}
	return f
}

// Get returns the last assignment of a key, or the zero Setting.
func (f File) Get(group, key string) (found Setting) {
	for _, s := range f.Settings {
		if s.Group == group && s.Key == key {
			found = s
		}
	}
	return found
}
