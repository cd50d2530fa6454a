// Package crypttab parses /etc/crypttab, in systemd's dialect or Debian's. It does
// no I/O and never fails: a line with too few fields is taken for what it has.
package crypttab

import (
	"smartconfig/shared/conftext"
	"smartconfig/shared/fstab"
	"smartconfig/shared/sysroot"
)

// Path is where a machine keeps the table.
const Path = "/etc/crypttab"

// Volume is one line. A field that the line lacks is empty.
type Volume struct {
	Line              int
	Name, Device, Key string
	// RawKey is Key with its escapes, which the two dialects read differently.
	RawKey  string
	Options fstab.Options
}

// Parse follows crypttab(5).
func Parse(text string) (volumes []Volume) {
	for number, line := range conftext.Settings(text) {
		var field [4]string
		copy(field[:], conftext.Fields(line))
		volumes = append(volumes, Volume{
			Line:    number,
			Name:    field[0],
			Device:  sysroot.UnescapeMountField(field[1]),
			Key:     sysroot.UnescapeMountField(field[2]),
			RawKey:  field[2],
			Options: fstab.SplitOptions(field[3]),
		})
	}
	return volumes
}
