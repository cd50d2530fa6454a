package action

import (
	"strconv"
	"strings"
)

// words is a command being put together.
type words []string

func (w words) flag(name string, set bool) words {
	if !set {
		return w
	}
	return append(w, name)
}

func (w words) option(name, value string) words {
	if value == "" {
		return w
	}
	if strings.HasPrefix(value, "-") {
		return append(w, name+"="+value) // As a word of its own, it would be taken for a flag.
	}
	return append(w, name, value)
}

// Args implements Command.
func (a Restore) Args() []string {
	return a.Target.words().
		flag("--metadata-only", a.MetadataOnly).
		flag("--force", a.Force).
		flag("--remount", a.Remount).
		option("--message", a.Message).
		flag("--yes", a.Confirmed)
}

// Args implements Command.
func (a Edit) Args() []string {
	return append(words{"edit"}.option("--from", a.From), a.Path).
		flag("--force", a.Force).
		flag("--remount", a.Remount).
		option("--message", a.Message)
}

// Args implements Command.
func (a ShowEntry) Args() []string { return words{"show", a.ID.String()} }

// Args implements Command.
func (a ShowSet) Args() []string { return words{"show", a.Set.String()} }

// Args implements Command.
func (a Diff) Args() []string {
	return append(words{"diff"}.option("--at", a.Point), a.Paths...)
}

// Args implements Command.
func (a Log) Args() []string { return words{"log", "-n", strconv.FormatUint(uint64(a.Rows), 10)} }

// Args implements Command.
func (Repair) Args() []string { return words{"fsck", "--repair"} }

// Args implements Command.
func (a Recover) Args() []string { return words{"recover"}.flag("--remount", a.Remount) }
