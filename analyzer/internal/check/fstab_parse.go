package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/sysroot"
)

const fstabPath = "/etc/fstab"

// mount is one line of fstab. A field that the line lacks is empty.
type mount struct {
	line                  int
	source, point, fstype string
	options               []string
	rest                  []string // dump, pass, and whatever follows up to a comment
}

func (p *pass) mounts() []mount {
	return p.facts.mounts.get(func() []mount {
		text, _ := p.Read(fstabPath) // checkFstab reports a failure
		return parseFstab(text)
	})
}

// parseFstab follows fstab(5). Like systemd, it takes a line with too few fields for what it has.
func parseFstab(text string) (mounts []mount) {
	for number, line := range settings(text) {
		all := fields(line)
		var first [4]string
		for i := range min(len(all), len(first)) {
			first[i] = sysroot.UnescapeMountField(all[i])
		}
		m := mount{line: number, source: first[0], point: first[1], fstype: first[2], options: splitOptions(first[3])}
		if m.hasPath() {
			m.point = path.Clean(m.point)
		}
		for _, field := range all[min(len(all), len(first)):] {
			if field[0] == '#' {
				break
			}
			m.rest = append(m.rest, field)
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// splitOptions splits at commas outside double quotes, which an SELinux context needs.
func splitOptions(field string) []string {
	quoted := false
	return strings.FieldsFunc(field, func(c rune) bool {
		quoted = quoted != (c == '"')
		return c == ',' && !quoted
	})
}

// hasOption reports whether one of the named options is given, with or without a value.
func hasOption(options []string, names words) bool {
	return slices.ContainsFunc(options, func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		return names.has(name)
	})
}

// lastSays reports whether an option is given, and its opposite does not follow it.
func lastSays(options []string, option, opposite string) (says bool) {
	for _, given := range options {
		says = given == option || says && given != opposite
	}
	return says
}

func (m mount) hasPath() bool { return path.IsAbs(m.point) }

func (m mount) isSwap() bool { return m.fstype == "swap" }

func (m mount) isBind() bool { return hasOption(m.options, " bind rbind ") }

func (m mount) isRemote() bool {
	return networkTypes.has(strings.TrimPrefix(m.fstype, "fuse.")) || hasOption(m.options, " _netdev ")
}

// optional reports whether boot goes on without waiting for the mount. The root's never is.
func (m mount) optional() bool {
	const excuses words = " nofail x-systemd.automount x-systemd.wanted-by x-systemd.required-by "
	return m.point != "/" && (lastSays(m.options, "noauto", "auto") || hasOption(m.options, excuses) || slices.Contains(m.options, "comment=systemd.automount"))
}
