package cli

import (
	"fmt"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type catCommand struct {
	What   string `arg:"" name:"id|path" help:"An entry, or a path."`
	At     string `placeholder:"POINT" help:"The path as it was at POINT, not as last recorded."`
	Reveal bool   `help:"Print passwords, tokens and private files."`
}

func (*catCommand) Help() string {
	return `Prints the exact stored bytes, or a link's target. On a terminal, passwords and tokens are masked, and so is every value in a file that other users may not read. Into a pipe or a file, such content needs --reveal.

` + pointHelp + `

Examples:

	sc cat 1432
	sc cat /etc/fstab --at yesterday`
}

func (c *catCommand) Run(s *session) error {
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	e, err := c.entry(s, view)
	if err != nil {
		return err
	}
	gate := s.gate(view, c.Reveal)
	if err := gate.RefuseFingerprint(e); err != nil {
		return err
	}
	switch e.Kind {
	case entry.Absent:
		return hinted{fmt.Errorf("%s did not exist then", e.Path), s.command("log", e.Path)}
	case entry.Dir:
		return hinted{fmt.Errorf("%s was a directory", e.Path), s.command("log", e.Path)}
	}
	content, err := gate.Read(e)
	if err != nil {
		return err
	}
	return c.print(s, gate, e, content)
}

func (c *catCommand) entry(s *session, v *store.View) (entry.Entry, error) {
	if id, ok := history.ParseID(c.What); ok {
		if c.At != "" {
			return entry.Entry{}, s.usage("--at goes with a path, not with an entry")
		}
		return v.Entry(id)
	}
	paths, err := s.recordedPaths(v, []string{c.What})
	point := v.Last()
	if err == nil && c.At != "" {
		point, err = s.point(v, c.At)
	}
	if err != nil {
		return entry.Entry{}, err
	}
	if newest, err := v.At(paths[0], point); c.At == "" && (newest.ID != 0 || err != nil) {
		return newest, err
	}
	then, err := history.PastAt(v, point).Path(paths[0])
	if err == nil && !then.Known {
		err = hinted{fmt.Errorf("%s has no recorded state from that time", paths[0]), s.command("log", paths[0])}
	}
	return then.Entry, err
}

func (c *catCommand) print(s *session, gate *changes.Gate, e entry.Entry, content changes.Content) error {
	hidden, forProgram := content.Hidden != "", s.JSON || !s.out.terminal
	switch {
	case hidden && forProgram:
		// Masked bytes must never end up in place of a real file.
		return hinted{fmt.Errorf("%s %s, so it is written out only with --reveal", e.Path, content.Hidden), s.again("--reveal")}
	case s.JSON:
		printJSON(s.out, struct {
			entryJSON
			Content []byte `json:"content_base64"`
		}{gatedEntryJSON(gate, e), content.Bytes})
	case s.out.terminal:
		s.page()
		s.out.WriteString(printable.Text(string(content.Bytes)))
	default:
		s.out.Write(content.Bytes)
	}
	if hidden {
		s.remark("masked, as it %s; add --reveal to see all of it", content.Hidden)
	}
	return nil
}
