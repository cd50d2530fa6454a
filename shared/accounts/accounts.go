// Package accounts reads the text of a machine's passwd and group files.
//
// It does no I/O and never asks NSS, so its answers are about the machine being recorded rather
// than the one it runs on. It never fails: these files are needed most when they are damaged, so
// a line that makes no sense is skipped and the rest still count.
package accounts

import (
	"iter"
	"strconv"
	"strings"
)

// A record is one line of passwd or group. Both start with name:password:id.
type record struct {
	name  string
	id    uint32
	home  string // in passwd only
	shell string // in passwd only
}

// records yields the well-formed lines of a file in order.
func records(file []byte) iter.Seq[record] {
	const nameField, idField, homeField, shellField = 0, 2, 5, 6

	return func(yield func(record) bool) {
		for line := range strings.Lines(string(file)) {
			var fields [shellField + 1]string
			rest := strings.TrimSpace(line)
			for i := range fields {
				fields[i], rest, _ = strings.Cut(rest, ":")
			}
			name := fields[nameField]
			id, err := strconv.ParseUint(fields[idField], 10, 32)
			// "+" and "-" begin NIS directives, which are not accounts.
			if err != nil || name == "" || strings.ContainsAny(name[:1], "#+-") {
				continue
			}
			if !yield(record{name, uint32(id), fields[homeField], fields[shellField]}) {
				return
			}
		}
	}
}
