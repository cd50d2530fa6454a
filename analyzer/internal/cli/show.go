package cli

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type showCommand struct {
	What   string `arg:"" name:"id|set" help:"An entry such as 1432, or a set such as s1400."`
	Reveal bool   `help:"Show passwords, tokens and private files."`
}

func (*showCommand) Help() string {
	return `Examples:

	sc show 1432
	sc show s1400`
}

func (c *showCommand) Run(s *session) error {
	id, isID := history.ParseID(c.What)
	set, isSet := history.ParseSet(c.What)
	if !isID && !isSet {
		return hinted{usageError{fmt.Errorf("%q is not an entry such as 1432 or a set such as s1400", c.What)}, s.command("log", "-p", c.What)}
	}
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	s.page()
	d := differ{s, view, s.gate(view, c.Reveal)}
	if isSet {
		return d.showSet(set)
	}
	e, err := view.Entry(id)
	if err != nil {
		return err
	}
	return d.showEntry(e)
}

// differ prints entries with their diffs.
type differ struct {
	*session
	view *store.View
	gate *changes.Gate
}

func (d differ) showEntry(e entry.Entry) error {
	diff, err := d.gate.OfEntry(e)
	if err != nil {
		return err
	}
	if d.JSON {
		report := d.entryJSON(e)
		report.diffJSON, err = newDiffJSON(diff)
		printJSON(d.out, report)
		return err
	}
	d.out.line("%s  %s  %s", d.out.paint(yellow, "entry "+e.ID.String()), displayPath(e.Path, e.Kind), printable.Line(string(spelledOut(d.view, e).What)))
	d.printCircumstances(e)
	d.field("set", e.Set.String())
	if e.AbsentSince != 0 {
		d.field("absent", "since entry "+e.AbsentSince.String())
	}
	if len(diff.Notes) > 0 || diff.HasLines() {
		d.out.line("")
	}
	return printDiff(d.out, diff)
}

func (d differ) entryJSON(e entry.Entry) entryJSON {
	report := gatedEntryJSON(d.gate, e)
	report.Also = d.view.AlsoChanged(e)
	return report
}

func (d differ) printCircumstances(e entry.Entry) {
	d.field("when", e.Time.Local().Format("2006-01-02 15:04:05 MST"))
	origin := string(e.Origin)
	if e.From != 0 {
		origin += " from " + e.From.String()
	}
	d.field("origin", origin)
	d.field("user", e.By.User)
	d.field("program", e.By.Program)
	d.field("tty", e.By.Terminal)
	if e.By.Packaged() {
		d.printLines([]line{{label: "package: ", text: printable.Line(string(e.By.Package))}})
	}
	d.field("note", string(e.Note))
	d.field("message", e.Message)
}

func (s *session) field(name, value string) {
	if value != "" {
		s.out.line("%-8s %s", name+":", printable.Line(value))
	}
}

func (d differ) showSet(set entry.SetID) error {
	members, err := history.Set(d.view, set)
	if err != nil {
		return err
	}
	if d.JSON {
		for _, e := range members {
			if err := d.showEntry(e); err != nil {
				return err
			}
		}
		return nil
	}
	summed, err := history.Changes(d.view, members)
	if err != nil {
		return err
	}
	last := members[len(members)-1]
	last.From = 0
	for _, e := range members {
		last.By = last.By.Common(e.By)
	}
	d.out.line("%s  %s", d.out.paint(yellow, "set "+set.String()), count(len(summed), "path"))
	d.printCircumstances(last)
	d.out.line("")
	list := table{out: d.out}
	for _, e := range slices.DeleteFunc(members, func(e entry.Entry) bool { return e.What == entry.DidNotExist || e.What == entry.Unchanged }) {
		e = spelledOut(d.view, e)
		r := entryRow(e)
		if r.remarks == remarks(last) && e.By.Program == last.By.Program {
			r.remarks = "" // said above
		} else if e.By.User == last.By.User && e.By.Package == last.By.Package {
			e.By = entry.Author{Program: e.By.Program}
			r = entryRow(e)
		}
		list.add(r)
	}
	list.flush()
	return d.printChanges(summed)
}

// printChanges leaves out what was first seen: that is no change, and there may be thousands.
func (d differ) printChanges(summed []history.Change) error {
	for _, change := range summed {
		diff := changes.BeforeNotKept(change.After.Path)
		var err error
		if change.Before.Known {
			diff, err = d.gate.Compare(change.After.Path, changes.Version{Entry: change.Before.Entry}, changes.Version{Entry: change.After})
		} else if !change.Lost {
			continue
		}
		if err == nil {
			d.out.line("")
			err = printDiff(d.out, diff)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
