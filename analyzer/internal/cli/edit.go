package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/printable"
)

type editCommand struct {
	Path    string `arg:"" help:"The file. It need not exist."`
	From    string `placeholder:"FILE" help:"Start from this file's content, such as a copy that was kept."`
	Force   bool   `help:"Save despite the checks, and despite chattr flags."`
	Remount bool   `help:"Make read-only mounts writable while saving."`
	messageFlag

	draft   restore.Draft `kong:"-"`
	answers *bufio.Reader
}

func (*editCommand) Help() string {
	return `Opens a private copy in $VISUAL or $EDITOR, and runs the checks on the result. If they object you can edit again, abandon, or save anyway. The file is replaced in one step, keeps its owner and mode, and is recorded. If it cannot be saved, the copy is kept.

Example:

	sc edit /etc/fstab -m 'add the backup disk'`
}

var errAbandoned = errors.New("abandoned: nothing was changed")

func (c *editCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	path, err := s.machinePath(c.Path)
	if err != nil {
		return err
	}
	if c.draft, err = s.engine().OpenDraft(path, restore.Options{Force: c.Force, Remount: c.Remount}); err != nil {
		return err
	}
	original := c.draft.Content
	if c.From != "" {
		if c.draft.Content, err = os.ReadFile(c.From); err != nil {
			return err
		}
	}
	scratch, err := newScratchCopy(c.draft.Path, c.draft.Content)
	if err != nil {
		return err
	}
	c.answers = bufio.NewReader(os.Stdin)
	err = c.editUntilSaved(s, scratch)
	if now, gone := os.ReadFile(scratch.file); err == nil || gone != nil || errors.Is(err, errAbandoned) || bytes.Equal(now, original) {
		scratch.remove()
		return err
	}
	s.remark("your version is kept in %s", scratch.file)
	// A hint that repeats the command goes on from the copy, unless that would bury another's save.
	if !errors.Is(err, restore.ErrEditedMeanwhile) {
		s.args = c.argsFrom(s.args, scratch.file)
	}
	return err
}

// argsFrom returns a command line with file as its only --from.
func (c *editCommand) argsFrom(args []string, file string) []string {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--from="+c.From })
	if i := slices.Index(args, "--from"); i >= 0 && c.From != "" {
		args = slices.Delete(args, i, i+2)
	}
	return slices.Insert(args, slices.Index(args, "edit")+1, "--from", file)
}

func (c *editCommand) editUntilSaved(s *session, scratch scratchCopy) (err error) {
	for again := true; again && err == nil; {
		if c.draft.Content, err = scratch.edit(); err != nil {
			return err
		} else if c.draft.Unchanged() {
			if !s.JSON {
				s.out.line("nothing to save: %s is unchanged", printable.Line(c.draft.Path))
			}
			return nil
		}
		if again, err = c.review(s); !again && err == nil {
			again, err = c.save(s)
		}
	}
	return err
}

// review runs the checks. Without a terminal only a new blocker stops the save.
func (c *editCommand) review(s *session) (again bool, err error) {
	fresh, remaining := diagnose.Review(s.machine.Root, c.draft)
	for _, f := range append(fresh, remaining...) {
		s.printFinding(f)
	}
	switch {
	case c.Force || len(fresh)+len(remaining) == 0:
		return false, nil
	case isTerminal(os.Stdin):
		return c.ask(s)
	case len(fresh.AtLeast(check.Blocker)) > 0:
		return false, diagnose.ErrWouldBlock
	}
	return false, nil
}

func (c *editCommand) save(s *session) (again bool, err error) {
	options := restore.Options{Force: c.Force, Remount: c.Remount, Message: cmp.Or(c.Message, "edit")}
	for {
		outcome, err := s.runEngine(restore.Content(c.draft), options, s.progress("saving"))
		if outcome != nil {
			s.printOutcome(outcome, false)
			return false, err
		} else if !errors.Is(err, restore.ErrEditedMeanwhile) || !isTerminal(os.Stdin) {
			return false, err
		}
		s.remark("%v; saving replaces that version, which stays in history", err)
		theirs, err := s.engine().OpenDraft(c.draft.Path, options)
		if err != nil {
			return false, err
		}
		c.printTheirChange(s, theirs)
		c.draft.Base, c.draft.Original = theirs.Base, theirs.Original
		if again, err = c.ask(s); again || err != nil {
			return again, err
		}
	}
}

// printTheirChange is a courtesy, so it may fail.
func (c *editCommand) printTheirChange(s *session, theirs restore.Draft) {
	view, err := s.read()
	if err != nil {
		return
	}
	defer view.Close()
	before, after := changes.Version{Content: c.draft.Original}, changes.Version{Content: theirs.Original}
	before.State, after.State = c.draft.Base, theirs.Base
	if diff, err := s.gate(view, false).Compare(c.draft.Path, before, after); err == nil {
		_ = printDiff(s.out, diff) // a write error sticks in s.out
	}
}

// ask returns neither again nor an error if the file is to be saved as it is.
func (c *editCommand) ask(s *session) (again bool, err error) {
	for s.out.Flush(); ; {
		fmt.Fprint(os.Stderr, "(e)dit again, (a)bandon, or (s)ave anyway? [e] ")
		answer, err := c.answers.ReadString('\n')
		if err != nil {
			return false, errors.New("no answer: nothing was changed")
		}
		switch strings.ToLower(strings.TrimSpace(answer)) {
		case "", "e", "edit":
			return true, nil
		case "a", "abandon":
			return false, errAbandoned
		case "s", "save":
			return false, nil
		}
	}
}
