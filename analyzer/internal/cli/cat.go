package cli

import (
	"errors"
	"fmt"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type catCommand struct {
	What   string `arg:"" name:"id|path" help:"An entry, or a path."`
	At     string `placeholder:"POINT" help:"The path as it was at POINT, not as last recorded."`
	Reveal bool   `help:"Print passwords and tokens."`
}

func (*catCommand) Help() string {
	return `Prints the exact stored bytes, or a link's target. Passwords and tokens are masked on a terminal; into a pipe or a file, content that has any needs --reveal.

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
	if err == nil {
		err = refuseFingerprint(view, e)
	}
	if err != nil {
		return err
	}
	var content []byte
	switch e.Kind {
	case entry.Absent:
		return hinted{fmt.Errorf("%s did not exist then", e.Path), s.command("log", e.Path)}
	case entry.Dir:
		return hinted{fmt.Errorf("%s was a directory", e.Path), s.command("log", e.Path)}
	case entry.Link:
		content = []byte(e.Target + "\n")
	default:
		if content, err = view.Content(e); err != nil {
			return err
		}
	}
	return c.print(s, e, content)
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

// refuseFingerprint fails for an entry whose content must not be asked for, whatever its kind.
func refuseFingerprint(v *store.View, e entry.Entry) error {
	secret, err := v.Secret(e.Path, e.State)
	switch {
	case err != nil:
		return err
	case secret:
		return fmt.Errorf("%s is fingerprint-only, so its content is never shown", e.Path)
	case e.Kind == entry.Fingerprint:
		return fmt.Errorf("%s is fingerprint-only in %v, as it was %s", e.Path, e.ID, e.Withheld)
	}
	return nil
}

func (c *catCommand) print(s *session, e entry.Entry, content []byte) error {
	hidden := false
	if !c.Reveal {
		content, hidden = redact.Mask(e.Path, content)
	}
	switch {
	case hidden && (!s.out.terminal || s.JSON):
		// Masked bytes must never end up in place of a real file.
		return hinted{errors.New(e.Path + " holds passwords or tokens, which are written out only with --reveal"), s.again("--reveal")}
	case s.JSON:
		printJSON(s.out, struct {
			entryJSON
			Content []byte `json:"content_base64"`
		}{newEntryJSON(e), content})
	case s.out.terminal:
		s.page()
		s.out.WriteString(printable.Text(string(content)))
	default:
		s.out.Write(content)
	}
	if hidden {
		s.remark("passwords and tokens are masked; add --reveal to see them")
	}
	return nil
}
