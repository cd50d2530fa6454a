package cli

import (
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// Model returns every command and flag, for the manual and the completions.
func Model() *kong.Application { return newParser(&globals{}, nil).Model }

// EntryFields returns the names of an entry's JSON fields, in the order printed.
func EntryFields() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[entryJSON]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}
