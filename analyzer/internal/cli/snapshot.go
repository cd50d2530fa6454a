package cli

import (
	"errors"
	"fmt"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/sets"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// maxMessage bounds a text that is repeated in every entry of a set.
const maxMessage = 1024

// messageFlag is the -m of every command that writes entries.
type messageFlag struct {
	Message string `short:"m" placeholder:"MSG" help:"Say why, for the log."`
}

// Validate is called by kong.
func (f messageFlag) Validate() error {
	if len(f.Message) > maxMessage {
		return fmt.Errorf("the message is longer than the limit of %d bytes", maxMessage)
	}
	return nil
}

type snapshotCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Only these. A file need not be in scope."`
	messageFlag
	Quiet bool `short:"q" help:"Print only each path's newest id, changed or not."`
}

func (*snapshotCommand) Help() string {
	return `The recorder does this by itself. A file outside the scope is recorded this once, and is not watched. The reason given with -m is also kept with your changes of the last hour that were recorded without one; if there is no change to keep it with, the command fails.

Examples:

	sc snapshot -m 'add the new disk'
	id=$(sc snapshot -q /opt/app/app.conf)`
}

func (c *snapshotCommand) Run(s *session) error {
	if err := c.checkBeforeFirstStore(s); err != nil {
		return err
	}
	writer, err := s.write(len(c.Paths) == 0)
	if err != nil {
		return err
	}
	defer writer.Close()
	paths, err := s.paths(&writer.View, c.Paths)
	if err != nil {
		return err
	}
	_, rules, err := writer.Rules()
	for i := 0; err == nil && i < len(paths); i++ {
		if unrecordable := s.checkRecordable(rules, paths[i]); unrecordable != nil {
			// What history has can at least be recorded as gone.
			if err = history.CheckRecorded(&writer.View, paths[i:i+1]); errors.Is(err, history.ErrNoHistory) || errors.Is(unrecordable, errSpecial) {
				err = unrecordable
			}
		}
	}
	if err != nil {
		return err
	}
	before := writer.Last()
	snapshot, err := s.sets(writer).Snapshot(paths, c.Message)
	if errors.Is(err, sets.ErrNothingToExplain) {
		return hinted{err, "name the file that you changed, or leave out -m"}
	}
	if err != nil {
		return err
	}
	if c.Quiet {
		return c.printIDs(s, &writer.View, paths)
	}
	if snapshot.Entries > 0 || len(snapshot.Explained) == 0 {
		if err := c.printEntries(s, writer, before, snapshot.Result); err != nil {
			return err
		}
	}
	writer.Close()
	c.printExplained(s, snapshot.Explained)
	return nil
}

func (*snapshotCommand) printExplained(s *session, explained []entry.Entry) {
	if len(explained) > 2*largeSet && !s.JSON {
		s.out.line("kept the reason with %s, from %v on", count(len(explained), "entry"), explained[0].ID)
		return
	}
	for _, e := range explained {
		if s.JSON {
			printJSON(s.out, newEntryJSON(e))
		} else {
			s.out.say("kept the reason with %v (%s %s)", e.ID, displayPath(e.Path, e.Kind), e.What)
		}
	}
}

// checkBeforeFirstStore refuses a bad path before a store is made for it.
func (c *snapshotCommand) checkBeforeFirstStore(s *session) error {
	if err := s.open(); err != nil || len(c.Paths) == 0 || !errors.Is(s.machine.Home.Check(), store.ErrNoStore) {
		return err
	}
	rules, err := s.rules(nil)
	for i := 0; err == nil && i < len(c.Paths); i++ {
		var path string
		if path, err = s.machinePath(c.Paths[i]); err == nil {
			path, err = s.withoutLinks(rules, path)
		}
		if err == nil {
			err = s.checkRecordable(rules, path)
		}
	}
	return err
}

var errSpecial = errors.New("is a FIFO, socket or device, which cannot be recorded")

func (s *session) checkRecordable(rules *scope.Scope, path string) error {
	cursor := scan.Cursor(s.machine.Root, rules)
	defer cursor.Close()
	holdsRoot := slices.ContainsFunc(rules.Roots(), func(root scope.Root) bool { return entry.Within(root.Path, path) })
	switch _, info, err := cursor.Stat(path); {
	case err != nil:
		return err
	case info.Special:
		return fmt.Errorf("%s %w", path, errSpecial)
	case !info.Exists():
		return fmt.Errorf("%s: no such file or directory", path)
	case entry.Within(s.machine.Root.HostPath(path), s.machine.Home.Dir):
		return fmt.Errorf("%s is part of the store", path)
	case info.Kind == entry.Dir && !holdsRoot && !rules.Covers(path, true):
		return hinted{fmt.Errorf("%s is a directory outside the scope", path), `name its files, or add a "root" line to ` + scope.OverridePath}
	}
	return nil
}

// record scans by hand, with progress, and reports what it had to leave out.
func (s *session) record(writer *store.Writer, recording scan.Recording) (scan.Result, error) {
	progress := s.progress("recording")
	recording.Origin = entry.Manual
	recording.Announce = func(written []entry.Entry) { progress.add(len(written), -1) }
	result, err := scan.New(s.machine).Record(writer, recording)
	progress.end()
	if err != nil {
		return result, err
	}
	s.reportGaps(result.Survey, "recorded")
	return result, nil
}

// reportGaps says what a scan did not get to see. A foreign mount is never
// looked into, so it is no gap.
func (s *session) reportGaps(survey *scan.Survey, done string) {
	for _, point := range survey.Away {
		s.remark("not %s: %s is not mounted", done, point)
	}
	for _, trouble := range survey.Troubles {
		if !errors.Is(trouble.Err, sysroot.ErrForeign) {
			s.remark("not %s: %v", done, trouble.Err)
			s.problems = s.problems || !trouble.UsersOwn
		}
	}
}

func (c *snapshotCommand) printIDs(s *session, v *store.View, paths []string) error {
	heads, err := v.HeadsOf(paths)
	if len(paths) == 0 {
		heads = []store.Head{{}}
	}
	for i := 0; err == nil && i < len(heads); i++ {
		id := heads[i].ID
		if id == 0 { // the whole scope, or a directory above a root
			id = v.Last()
		}
		if s.JSON {
			printJSON(s.out, struct {
				ID entry.ID `json:"id"`
			}{id})
		} else {
			s.out.line("%v", id)
		}
	}
	return err
}

// printEntries gives up the lease first, since whoever reads the output may be slow.
func (c *snapshotCommand) printEntries(s *session, writer *store.Writer, before entry.ID, result scan.Result) error {
	if result.Entries == 0 {
		if !s.JSON {
			s.out.line("nothing to record: history matches the disk")
		}
		return nil
	}
	if result.Entries > 2*largeSet && !s.JSON {
		s.out.line("recorded %s as %v", count(result.Entries, "entry"), result.Set)
		return nil
	}
	var written []entry.Entry
	for e, err := range writer.Entries(store.Span{First: before + 1, Last: writer.Last()}, store.OldestFirst) {
		if err != nil {
			return err
		}
		if e.Origin != entry.Manual {
			continue // the recorder's, from between two batches
		}
		if !s.JSON {
			e = spelledOut(&writer.View, e)
		}
		written = append(written, e)
	}
	writer.Close()
	for _, e := range written {
		if s.JSON {
			printJSON(s.out, newEntryJSON(e))
		} else if e.What != entry.DidNotExist {
			s.out.say("recorded %s as %v (%s)", displayPath(e.Path, e.Kind), e.ID, e.What)
		}
	}
	return nil
}
