package cli

import (
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

func tierName(tier uint8) string {
	return [...]string{"other", "boot", "access", "network", "other"}[min(tier, 4)]
}

// changeLines lists the changes that no fault has told of, most important first.
func (r *report) changeLines(most int) []line {
	if r.View == nil {
		return nil
	}
	since, point := "since history began (no good boot yet)", r.Since.String()
	if r.Good.Number != 0 {
		since, point = "since the last good boot, "+minute(r.Good.Time), "good"
	}
	others := slices.DeleteFunc(slices.Clone(r.Changes), func(c diagnose.Change) bool {
		return slices.ContainsFunc(r.Faults, func(f diagnose.Fault) bool { return f.Covers(&c) })
	})
	switch {
	case len(r.Changes) == 0 && len(r.Unseen) > 0:
		return []line{{text: "No config that is in view has changed " + since + "."}}
	case len(r.Changes) == 0:
		return []line{{text: "No config has changed " + since + "."}}
	case len(others) == 0 && len(r.Unseen) > 0:
		return []line{{text: "Nothing else that is in view has changed " + since + "."}}
	case len(others) == 0:
		return []line{{text: "Nothing else has changed " + since + "."}}
	}
	noun := "path"
	if len(others) < len(r.Changes) {
		noun = "other path"
	}
	heading := count(len(others), noun) + " changed " + since
	if most == 0 {
		return []line{{text: heading + "; to list them: " + r.inline("status", "--all")}}
	}
	lines := []line{{text: heading + ":", shade: bold}}
	groups := groupBySet(others, most < len(others))
	shown := min(most, len(groups))
	for _, group := range groups[:shown] {
		lines = append(lines, r.changeLine(group, most == everything.changes))
	}
	if rest := slices.Concat(groups[shown:]...); len(rest) > 0 {
		lines = append(lines, line{label: "  and ", text: tallyTiers(rest) + "; to list them: " + r.inline("status", "--all")})
	}
	if r.Since != 0 {
		hint := "to see them: " + r.inline("diff", "--at", point)
		if slices.ContainsFunc(others, func(c diagnose.Change) bool { return c.Undoable() }) {
			hint += "; to take one back: " + r.inline("undo", "PATH")
		}
		lines = append(lines, line{label: "  ", text: hint})
	}
	return lines
}

// groupBySet gives each change a group of its own or, if asked, gathers those of
// a large set, such as a package's, where its most important one is.
func groupBySet(changes []diagnose.Change, fold bool) (groups [][]diagnose.Change) {
	sizes, places := map[entry.SetID]int{}, map[entry.SetID]int{}
	for _, c := range changes {
		sizes[c.After.Set]++
	}
	for _, c := range changes {
		set := c.After.Set
		if place, begun := places[set]; begun {
			groups[place] = append(groups[place], c)
			continue
		} else if fold && set != 0 && sizes[set] > largeSet {
			places[set] = len(groups)
		}
		groups = append(groups, []diagnose.Change{c})
	}
	return groups
}

// changeLine keeps to one row unless the whole is asked for. The path then gives way to the id.
func (r *report) changeLine(group []diagnose.Change, whole bool) line {
	c := &group[0]
	what, facts := string(c.What().And(c.Also())), []string{"not yet recorded"}
	if c.Recorded() {
		facts = []string{c.After.ID.String(), r.ago(c.After.Time)}
	}
	if len(group) > 1 {
		what, facts[0] = fmt.Sprintf("and %d more", len(group)-1), c.After.Set.String()
	}
	author := c.After.By
	for _, other := range group {
		author = author.Common(other.After.By)
	}
	if by := byLine(author); by != "" {
		facts = append(facts, by)
	}
	if c.After.Message != "" {
		facts = append(facts, `"`+c.After.Message+`"`)
	}
	l, path := line{label: fmt.Sprintf("  %-9s", tierName(c.After.Tier)), labelShade: cyan}, displayPath(c.After.Path, c.After.Kind)
	if !whole && r.out.width > 0 {
		l.overflow, path = cut, elide(path, r.out.width-1-len(l.label+" "+what+" ("+facts[0]+", ..."))
	}
	l.text = path + " " + printable.Line(what+" ("+strings.Join(facts, ", ")+")")
	return l
}

func tallyTiers(changes []diagnose.Change) string {
	var counts [5]int
	for _, c := range changes {
		counts[min(c.After.Tier, 4)]++
	}
	var parts []string
	for tier, n := range counts {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", tierName(uint8(tier))))
		}
	}
	return strings.Join(parts, ", ")
}
