package cli

import (
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// row is one line of the log's table. Its text is already printable.
type row struct {
	id, when, what, path, remarks string
	tier                          uint8
	// oneLine has the path, which is then a command, cut short to fit a terminal.
	oneLine bool
}

func entryRow(e entry.Entry) row {
	return row{
		id: e.ID.String(), when: localTime(e.Time), what: printable.Line(string(e.What)),
		path: displayPath(e.Path, e.Kind), remarks: remarks(e), tier: e.Tier,
	}
}

func displayPath(path string, kind entry.Kind) string {
	if kind == entry.Dir {
		return printable.Line(path) + "/"
	}
	return printable.Line(path)
}

// remarks returns what else there is to say of an entry.
func remarks(e entry.Entry) string {
	var parts []string
	switch {
	case e.Origin == entry.Restore && e.From != 0:
		parts = append(parts, "restore from "+e.From.String())
	case e.Origin != entry.Auto:
		parts = append(parts, string(e.Origin))
	}
	parts = append(parts, string(e.Note), byLine(e.By))
	if e.Dropped != "" && e.What != entry.Purge {
		parts = append(parts, "content "+string(e.Dropped))
	}
	if e.Message != "" {
		parts = append(parts, `"`+e.Message+`"`)
	}
	return printable.Line(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "))
}

// byLine names a package run's manager in place of the program, which is only its tool.
func byLine(by entry.Author) string {
	switch {
	case by.Packaged() && by.User != "":
		return "by " + by.User + " through " + by.Package.Manager()
	case by.Packaged():
		return "through " + by.Package.Manager()
	case by.User != "" && by.Program != "":
		return "by " + by.User + " with " + by.Program
	case by.User != "" || by.Program != "":
		return "by " + by.User + by.Program
	}
	return ""
}

func tagRow(tag history.Tag) row {
	return row{when: localTime(tag.Time), what: "tag", path: printable.Line(tag.Name)}
}

// table prints rows in aligned columns, a screenful or two at a time.
type table struct {
	out                *output
	rows               []row
	idWidth, whatWidth int
	headed             bool
}

// widestWhat is the width of "mode 0644->0600". A longer one pushes its own path along.
const widestWhat = 15

func (t *table) add(r row) {
	if t.rows = append(t.rows, r); len(t.rows) == 256 {
		t.flush()
	}
}

func (t *table) flush() {
	if len(t.rows) == 0 {
		return
	}
	if !t.headed {
		t.rows, t.headed = slices.Insert(t.rows, 0, row{id: "ID", when: "WHEN", what: "WHAT", path: "PATH"}), true
	}
	for _, r := range t.rows {
		t.idWidth, t.whatWidth = max(t.idWidth, len(r.id)), max(t.whatWidth, min(len(r.what), widestWhat))
	}
	for _, r := range t.rows {
		t.print(r)
	}
	t.rows = t.rows[:0]
}

func (t *table) print(r row) {
	const gap = "  "
	id, what := fmt.Sprintf("%*s", t.idWidth, r.id), fmt.Sprintf("%-*s", t.whatWidth, r.what)
	lead := fmt.Sprintf("%s%-19s%s%s%s", gap, r.when, gap, what, gap)
	var emphasis color
	if r.tier == 1 || r.tier == 2 {
		emphasis = bold
	}
	if r.oneLine && t.out.width > 0 {
		r.path = clip(r.path, t.out.width-len(id+lead)-columns(gap+"()"+r.remarks))
	}
	indent := strings.Repeat(" ", t.idWidth+len(gap))
	used := len(id) + t.out.measure(lead)
	if t.out.overflows(used + t.out.measure(r.path)) {
		lead, used = strings.TrimRight(lead, " ")+"\n"+indent+gap, len(indent+gap)
	}
	t.out.WriteString(t.out.paint(yellow, id) + lead + t.out.paint(emphasis, r.path))
	if r.remarks != "" {
		used += t.out.measure(r.path+gap+r.remarks) + len("()")
		if t.out.overflows(used) {
			t.out.WriteString("\n" + indent)
		}
		t.out.WriteString(gap + t.out.paint(cyan, "("+r.remarks+")"))
	}
	t.out.WriteString("\n")
}
