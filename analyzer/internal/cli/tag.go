package cli

import (
	"fmt"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

type tagCommand struct {
	Name   string `arg:"" optional:"" help:"The name. Without one, lists the tags."`
	Force  bool   `help:"Move the tag if it exists." xor:"how"`
	Delete bool   `short:"d" help:"Delete the tag." xor:"how"`
}

func (*tagCommand) Help() string {
	return `Records anything that is not yet recorded, and names the point just after it.

Examples:

	sc tag before-upgrade
	sc restore --at before-upgrade`
}

func (c *tagCommand) Run(s *session) error {
	if c.Name == "" {
		if c.Delete || c.Force {
			return s.usage("name the tag")
		}
		return c.list(s)
	}
	if err := history.CheckTagName(c.Name); err != nil {
		return s.usage("%w", err)
	}
	writer, err := s.write(true)
	if err != nil {
		return err
	}
	defer writer.Close()
	tag, exists, err := history.FindTag(&writer.View, c.Name)
	switch {
	case err != nil:
		return err
	case c.Delete && !exists:
		return hinted{fmt.Errorf("no such tag: %s", c.Name), s.command("tag")}
	case c.Delete:
		return c.commit(s, writer, tag, tag.Drop(), "deleted tag %s, which named the point after entry %v")
	case exists && !c.Force:
		return hinted{fmt.Errorf("tag %s already names the point after entry %v", tag.Name, tag.Point), s.again("--force")}
	}
	if _, err := s.record(writer, scan.Recording{}); err != nil {
		return err
	}
	tag = history.Tag{Name: c.Name, Point: writer.Last(), Time: s.now.UTC()}
	return c.commit(s, writer, tag, tag.Put(), "tagged %s, just after entry %v")
}

func (*tagCommand) commit(s *session, writer *store.Writer, tag history.Tag, update store.FactUpdate, done string) error {
	if _, err := writer.Append(store.Batch{Facts: store.With(update)}); err != nil {
		return err
	}
	if s.JSON {
		printJSON(s.out, newTagJSON(tag))
	} else {
		s.out.line(done, tag.Name, tag.Point)
	}
	return nil
}

type tagJSON struct {
	Tag  string   `json:"tag"`
	ID   entry.ID `json:"id"`
	Time string   `json:"time"`
}

func newTagJSON(tag history.Tag) tagJSON { return tagJSON{tag.Name, tag.Point, jsonTime(tag.Time)} }

func (*tagCommand) list(s *session) error {
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	tags, err := history.Tags(view)
	for _, tag := range tags {
		if s.JSON {
			printJSON(s.out, newTagJSON(tag))
		} else {
			s.out.line("%*v  %s  %s", len(view.Last().String()), tag.Point, localTime(tag.Time), tag.Name)
		}
	}
	if len(tags) == 0 && err == nil && !s.JSON {
		s.remark("no tags yet; make one with: %s", s.inline("tag", "NAME"))
	}
	return err
}
