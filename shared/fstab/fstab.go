// Package fstab parses /etc/fstab as systemd does at boot. It does no I/O and never
// fails: a line with too few fields is taken for what it has.
package fstab

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/conftext"
	"smartconfig/shared/sysroot"
)

// Path is where a machine keeps the table.
const Path = "/etc/fstab"

// Mount is one line of fstab. A field that the line lacks is empty.
type Mount struct {
	Line                int
	Source, Point, Type string
	Options             Options
	Rest                []string // dump, pass, and whatever follows up to a comment
}

// Parse follows fstab(5).
func Parse(text string) (mounts []Mount) {
	for number, line := range conftext.Settings(text) {
		all := conftext.Fields(line)
		var first [4]string
		for i := range min(len(all), len(first)) {
			first[i] = sysroot.UnescapeMountField(all[i])
		}
		m := Mount{Line: number, Source: first[0], Point: first[1], Type: first[2], Options: SplitOptions(first[3])}
		if m.HasPath() {
			m.Point = path.Clean(m.Point)
		}
		for _, field := range all[min(len(all), len(first)):] {
			if field[0] == '#' {
				break
			}
			m.Rest = append(m.Rest, field)
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// Options are those of a line of fstab or crypttab, each with any value after "=".
type Options []string

// SplitOptions splits at commas outside double quotes, which an SELinux context needs.
func SplitOptions(field string) Options {
	quoted := false
	return strings.FieldsFunc(field, func(c rune) bool {
		quoted = quoted != (c == '"')
		return c == ',' && !quoted
	})
}

// Has reports whether one of the named options is given, with or without a value.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(o, func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return slices.Contains(names, name)
	})
}

// LastSays reports whether an option is given, and its opposite does not follow it.
func (o Options) LastSays(option, opposite string) bool {
	for _, given := range slices.Backward(o) {
		if given == option || given == opposite {
			return given == option
		}
	}
	return false
}

// HasPath reports whether the mount point is an absolute path, as that of swap is not.
func (m Mount) HasPath() bool { return path.IsAbs(m.Point) }

// IsSwap reports whether the line is for swap.
func (m Mount) IsSwap() bool { return m.Type == "swap" }

// IsBind reports whether the line mounts a directory or a file in a second place.
func (m Mount) IsBind() bool { return m.Options.Has("bind", "rbind") }

// Optional reports whether boot goes on without waiting for the mount. The root's never is.
func (m Mount) Optional() bool {
	if m.Point == "/" {
		return false
	}
	return m.Options.LastSays("noauto", "auto") || slices.Contains(m.Options, "comment=systemd.automount") ||
		m.Options.Has("nofail", "x-systemd.automount", "x-systemd.wanted-by", "x-systemd.required-by")
}
