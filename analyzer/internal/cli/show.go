package cli

import (
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type showCommand struct {
	What   string `arg:"" name:"id|set" help:"An entry such as 1432, or a set such as s1400."`
	Reveal bool   `help:"Show passwords and tokens."`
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
	d := differ{s, view, c.Reveal}
	if isSet {
		return d.showSet(set)
	}
	e, err := view.Entry(id)
	if err != nil {
		return err
	}
	return d.showEntry(e)
}

func (d differ) showEntry(e entry.Entry) error {
	diff, err := d.ofEntry(e)
	if err != nil {
		return err
	}
	if d.JSON {
		report := newEntryJSON(e)
		report.diffJSON, err = diff.json()
		printJSON(d.out, report)
		return err
	}
	d.out.line("%s  %s  %s", d.out.paint(yellow, "entry "+e.ID.String()), displayPath(e.Path, e.Kind), printable.Line(string(e.What)))
	d.printCircumstances(e)
	d.field("set", e.Set.String())
	if e.AbsentSince != 0 {
		d.field("absent", "since entry "+e.AbsentSince.String())
	}
	if len(diff.notes)+len(diff.hunks) > 0 {
		d.out.line("")
	}
	return diff.print(d.out)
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
	changes, err := history.Changes(d.view, members)
	if err != nil {
		return err
	}
	last := members[len(members)-1]
	last.From = 0
	for _, e := range members {
		last.By = last.By.Common(e.By)
	}
	d.out.line("%s  %s", d.out.paint(yellow, "set "+set.String()), count(len(changes), "path"))
	d.printCircumstances(last)
	d.out.line("")
	list := table{out: d.out}
	for _, e := range slices.DeleteFunc(members, func(e entry.Entry) bool { return e.What == entry.DidNotExist || e.What == entry.Unchanged }) {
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
	return d.printChanges(changes)
}

// printChanges leaves out what was first seen: that is no change, and there may be thousands.
func (d differ) printChanges(changes []history.Change) error {
	for _, change := range changes {
		diff := &difference{path: change.After.Path, notes: []string{"the version before is " + store.ErrNotKept.Error()}}
		var err error
		if change.Before.Known {
			diff, err = d.compare(change.After.Path, version{Entry: change.Before.Entry}, version{Entry: change.After})
		} else if !change.Lost {
			continue
		}
		if err == nil {
			d.out.line("")
			err = diff.print(d.out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
