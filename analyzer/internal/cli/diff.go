package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

type diffCommand struct {
	What     []string `arg:"" optional:"" name:"id|path" help:"One entry or two, or any number of paths."`
	At       string   `aliases:"since" placeholder:"POINT" help:"Compare with history at POINT, not its newest state."`
	Stat     bool     `help:"Print a line for each path, not its diff."`
	ExitCode bool     `help:"Exit with 3 if anything differs, or cannot be compared."`
	Reveal   bool     `help:"Show passwords, tokens and private files."`

	*session              `kong:"-"`
	view                  *store.View
	gate                  *changes.Gate
	found, added, removed int
	unhashed              []string // paths that only look the same
}

func (*diffCommand) Help() string {
	return `Without arguments, shows what is on the disk but not yet in history. With one entry, compares that version with the disk; with two, with each other.

` + pointHelp + `

Examples:

	sc diff 1432
	sc diff --at yesterday --stat
	sc diff --at before-upgrade /etc/ssh`
}

func (c *diffCommand) Run(s *session) error {
	var ids []entry.ID
	for _, arg := range c.What {
		if id, ok := history.ParseID(arg); ok {
			ids = append(ids, id)
		}
	}
	if len(ids) > 0 && (len(ids) != len(c.What) || len(ids) > 2 || c.At != "") {
		return s.usage("give one entry or two, or else paths and --at")
	}
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	c.session, c.view, c.gate = s, view, s.gate(view, c.Reveal)
	if set, _ := restore.Interrupted(view); set != 0 {
		s.remark("restore %v has not ended; if it was interrupted: %s", set, s.inline("recover"))
	}
	s.page()
	if len(ids) > 0 {
		err = c.entries(ids)
	} else {
		err = c.pointAgainstDisk()
	}
	if err == nil && c.Stat && c.found > 0 && !s.JSON {
		s.out.line("%s, +%d -%d", count(c.found, "path"), c.added, c.removed)
	}
	for _, path := range c.unhashed {
		s.remark("not compared: %s has the same size, but a replica has no hash of it", path)
	}
	mayDiffer := c.found > 0 || len(c.unhashed) > 0
	if c.ExitCode && mayDiffer {
		s.problems = true
	}
	return err
}

func (c *diffCommand) entries(ids []entry.ID) error {
	sides := make([]changes.Version, len(ids))
	for i, id := range ids {
		e, err := c.view.Entry(id)
		if err == nil {
			err = c.gate.RefuseFingerprint(e)
		}
		if sides[i].Entry = e; err != nil {
			return err
		}
	}
	if len(sides) == 2 {
		return c.report(sides[1].Path, sides[0], sides[1])
	}
	path := sides[0].Path
	err := c.scan(scan.Exactly(path), nil, func(d *store.Delta) error {
		if d.Path() != path {
			return nil
		}
		return c.report(path, sides[0], changes.OnDisk(d))
	})
	if err == nil && c.allSame() && !c.JSON {
		c.remark("%s is as in %v; for what that entry changed: %s", path, ids[0], c.inline("show", ids[0].String()))
	}
	return err
}

// allSame reports whether everything could be compared, and nothing differed.
func (c *diffCommand) allSame() bool { return c.found == 0 && len(c.unhashed) == 0 && !c.problems }

func (c *diffCommand) pointAgainstDisk() error {
	paths, err := c.knownPaths(c.view, c.What)
	point := c.view.Last()
	if err == nil && c.At != "" {
		point, err = c.point(c.view, c.At)
	}
	if err != nil {
		return err
	}
	past := history.PastAt(c.view, point)
	request := scan.Request{Targets: scan.Named(paths), TrustStamps: true, ChangedAfter: point}
	err = c.scan(request, past.Expect, func(d *store.Delta) error {
		if c.At == "" {
			return c.report(d.Path(), changes.Version{Entry: d.Before}, changes.OnDisk(d))
		}
		then, err := past.Of(d)
		switch {
		case errors.Is(err, store.ErrNotKept):
			return c.print(&changes.Diff{Path: d.Path(), Notes: []string{"that version is " + store.ErrNotKept.Error()}}, "unknown", "")
		case err != nil || !then.Known && d.After().Kind == entry.Absent:
			return err
		case !then.Known:
			return c.print(&changes.Diff{Path: d.Path(), Notes: []string{"has no recorded state from that time"}}, "unknown", "")
		}
		return c.report(d.Path(), changes.Version{Entry: then.Entry}, changes.OnDisk(d))
	})
	if err == nil && c.At == "" && c.allSame() && !c.JSON {
		err = c.pointToLastChange(paths)
	}
	return err
}

// scan never lets what it could not read pass for unchanged.
func (c *diffCommand) scan(request scan.Request, expect func([]store.Delta) error, each func(*store.Delta) error) error {
	survey, err := scan.New(c.machine).Survey(c.view, request)
	if err == nil {
		survey.Expect = expect
		err = survey.Each(c.view, func(d *store.Delta) error {
			if d.After().Withheld == entry.Unreadable && d.Changed() && os.Geteuid() != 0 {
				return &fs.PathError{Op: "read", Path: d.Path(), Err: fs.ErrPermission}
			}
			return each(d)
		})
	}
	if err != nil {
		return err
	}
	for _, trouble := range survey.Troubles {
		if errors.Is(trouble.Err, fs.ErrPermission) && !trouble.UsersOwn {
			return trouble.Err
		}
	}
	// An unmounted EFI partition is usual, unless it is what was asked about.
	c.problems = c.problems || len(survey.Away) > 0 && (c.ExitCode || len(request.Targets) > 0)
	c.reportGaps(survey, "compared")
	return nil
}

func (c *diffCommand) report(path string, before, after changes.Version) error {
	if before.Same(after.State) {
		if before.ComparesBySize(after.State) {
			c.unhashed = append(c.unhashed, path)
		}
		return nil
	}
	diff, err := c.gate.Compare(path, before, after)
	if err != nil {
		return err
	}
	return c.print(diff, entry.Describe(before.State, after.State), entry.AlsoChanged(before.State, after.State))
}

func (c *diffCommand) print(diff *changes.Diff, what, also entry.What) (err error) {
	added, removed := diff.Count()
	c.found, c.added, c.removed = c.found+1, c.added+added, c.removed+removed
	switch {
	case c.JSON:
		report := struct {
			pathJSON
			What    entry.What `json:"what"`
			Also    entry.What `json:"also,omitempty"`
			From    entry.ID   `json:"from,omitempty"`
			To      entry.ID   `json:"to,omitempty"`
			Added   int        `json:"added"`
			Removed int        `json:"removed"`
			diffJSON
		}{pathJSON: newPathJSON(diff.Path), What: what, Also: also, From: diff.Before.ID, To: diff.After.ID, Added: added, Removed: removed}
		if !c.Stat {
			report.diffJSON, err = newDiffJSON(diff)
		}
		printJSON(c.out, report)
	case c.Stat:
		line := fmt.Sprintf("%-*s  %s", widestWhat, what.And(also), printable.Line(diff.Path))
		if added+removed > 0 {
			line += "  " + c.out.paint(green, fmt.Sprint("+", added)) + " " + c.out.paint(red, fmt.Sprint("-", removed))
		}
		c.out.line("%s", line)
	default:
		err = printDiff(c.out, diff)
	}
	return err
}

// pointToLastChange keeps an empty diff from being taken to mean that nothing
// has changed: the recorder has simply been quick.
func (c *diffCommand) pointToLastChange(paths []string) error {
	const patience = 64 // a baseline holds no change, however far one looks
	looked := 0
	for e, err := range history.Log(c.view, history.Query{Paths: paths, Span: store.Always}) {
		if looked++; err != nil {
			return err
		}
		if history.IsChange(e) || len(paths) > 0 && slices.Contains(paths, e.Path) && e.Kind != entry.Dir && e.What == entry.FirstSeen {
			c.remark("no unrecorded changes; the last recorded is %s %s, at %s", e.Path, e.What, localTime(e.Time))
			c.remark("hint: %s", c.command("show", e.ID.String()))
			return nil
		} else if looked == patience {
			break
		}
	}
	c.remark("no unrecorded changes")
	return nil
}
