package cli

import (
	"cmp"
	"errors"
	"iter"
	"path"
	"slices"
	"strconv"
	"time"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

const (
	// screenful is the default number of rows: with a heading and a remark, they fit 24 lines.
	screenful = 20
	// followInterval is how often -f looks for new entries.
	followInterval = 200 * time.Millisecond
)

type logCommand struct {
	Paths  []string `arg:"" optional:"" name:"path" help:"Only these, and everything below them."`
	Number *uint    `short:"n" placeholder:"N" help:"At most N rows; 0 is all. The default is 20, or all with --since."`
	Since  string   `placeholder:"POINT" help:"Only what came after POINT."`
	Until  string   `placeholder:"POINT" help:"Only up to POINT; a date includes that day."`
	Tier   uint8    `type:"tier" placeholder:"N" help:"Only tiers 1 to N: 1 boot, 2 access, 3 network, 4 other."`
	By     string   `placeholder:"WHO" help:"Only changes by this login user, program or package manager."`
	Search string   `short:"S" placeholder:"TEXT" help:"Only changes that add or remove TEXT."`
	Patch  bool     `short:"p" help:"Show each change's diff."`
	Follow bool     `short:"f" help:"Print oldest first, and keep printing new entries."`
	Reveal bool     `help:"Show and search passwords, tokens and private files."`

	table *table // one for all that -f prints
}

func (*logCommand) Help() string {
	return pointHelp + `

Examples:

	sc log --since yesterday --tier 2
	sc log -p /etc/ssh
	sc log --by alice
	sc log -S PermitRootLogin`
}

const pointHelp = `A POINT is an entry's id, a set, a tag, "boot" (the start of this boot), "good" (that of the last boot that worked), or a local time such as "2027-01-01 14:30", "14:30", "yesterday" or "2h".`

func (c *logCommand) Run(s *session) error {
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	query, err := c.query(s, view)
	if err != nil {
		return err
	}
	if c.Follow {
		return c.follow(s, view, query)
	}
	s.page()
	listed := query.Span
	printed, more, err := c.print(s, view, reaching(c.entries(s, view, query), &listed.First), c.limit())
	if !more {
		listed = query.Span
	}
	if err == nil {
		err = s.remarkOnGaps(view, query.Paths, listed)
	}
	switch {
	case err != nil:
		return err
	case more && c.Number == nil:
		s.remark("older entries are not shown; add -n 0 for all")
	case printed == 0 && !s.JSON:
		s.remark("no entries match")
	}
	if !s.JSON && s.machine.Root.Live() && !s.machine.Home.RecorderRunning() {
		s.remark("the recorder is not running; for unrecorded changes: %s", s.inline("diff"))
	}
	return nil
}

// entries yields what the query and -S pick, newest first.
func (c *logCommand) entries(s *session, v *store.View, query history.Query) iter.Seq2[entry.Entry, error] {
	if c.Search == "" {
		return history.Log(v, query)
	}
	return s.gate(v, c.Reveal).Search(history.Log(v, query), c.Search)
}

func (c *logCommand) limit() int {
	switch {
	case c.Number != nil:
		return int(*c.Number)
	case c.Since != "":
		return 0
	}
	return screenful
}

func (c *logCommand) query(s *session, v *store.View) (query history.Query, err error) {
	query = history.Query{Span: store.Always, Tier: c.Tier, By: c.By}
	if uid, err := strconv.ParseUint(c.By, 10, 32); err == nil {
		query.ByAlias = s.accounts().User(uint32(uid))
	} else if path.IsAbs(c.By) {
		query.ByAlias = path.Base(c.By)
	}
	if c.Follow {
		query.Paths, err = s.paths(v, c.Paths) // its history may be about to begin
	} else {
		query.Paths, err = s.recordedPaths(v, c.Paths)
	}
	// For a listing, a time before the history is simply before entry 1.
	bound := func(text string, edge history.Edge) (entry.ID, error) {
		point, err := history.Resolve(v, text, edge, s.now)
		if errors.Is(err, history.ErrBeforeHistory) {
			return 0, nil
		}
		return point, err
	}
	if err == nil && c.Since != "" {
		query.Span.First, err = bound(c.Since, history.Before)
		query.Span.First++
	}
	if err == nil && c.Until != "" {
		query.Span.Last, err = bound(c.Until, history.Through)
	}
	return query, err
}

// print prints up to limit rows or entries, or all for zero, and reports whether more were left.
func (c *logCommand) print(s *session, v *store.View, entries iter.Seq2[entry.Entry, error], limit int) (printed int, more bool, err error) {
	if !s.JSON && !c.Patch {
		return c.printTable(s, v, entries, limit)
	}
	d := differ{s, v, s.gate(v, c.Reveal)}
	for e, err := range entries {
		switch {
		case err != nil:
			return printed, false, err
		case e.What == entry.DidNotExist && !s.JSON:
			continue
		case printed == limit && limit > 0:
			return printed, true, nil
		case c.Patch:
			if printed > 0 && !s.JSON {
				s.out.line("")
			}
			err = d.showEntry(e)
		default:
			printJSON(s.out, d.entryJSON(e))
		}
		if printed++; err != nil || s.out.failed() != nil {
			return printed, false, err
		}
	}
	return printed, false, nil
}

func (c *logCommand) printTable(s *session, v *store.View, entries iter.Seq2[entry.Entry, error], limit int) (printed int, more bool, err error) {
	rows := unfolded(v, entries)
	var tags []history.Tag
	if len(c.Paths) == 0 && c.Search == "" && !c.Follow {
		rows = folded(v, entries)
		if c.Until == "" {
			tags, err = history.Tags(v)
		}
	}
	if c.table == nil {
		c.table = &table{out: s.out}
	}
	defer c.table.flush()
	for r, rowErr := range rows {
		if err = cmp.Or(err, rowErr, s.out.failed()); err != nil || printed == limit && limit > 0 {
			return printed, err == nil, err
		}
		for ; len(tags) > 0 && tags[0].Point >= r.at; tags = tags[1:] {
			c.table.add(tagRow(tags[0]))
		}
		c.table.add(r.row)
		printed++
	}
	return printed, false, err
}

// follow opens the store afresh for each look, so that it keeps no old file alive.
func (c *logCommand) follow(s *session, view *store.View, query history.Query) error {
	for limit := c.limit(); ; limit = 0 {
		var found []entry.Entry
		for e, err := range c.entries(s, view, query) {
			if err != nil {
				return err
			}
			if e.What != entry.DidNotExist || s.JSON {
				found = append(found, e)
			}
			if len(found) == limit && limit > 0 {
				break
			}
		}
		slices.Reverse(found)
		query.Span.First = max(query.Span.First, view.Last()+1)
		_, _, err := c.print(s, view, each(found), 0)
		if view.Close(); err != nil || s.out.Flush() != nil {
			return err
		}
		time.Sleep(followInterval)
		if view, err = s.read(); err != nil {
			return err
		}
	}
}

// each yields entries that are already at hand.
func each(entries []entry.Entry) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for _, e := range entries {
			if !yield(e, nil) {
				return
			}
		}
	}
}
