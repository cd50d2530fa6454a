package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/store"
)

// restoreFlags are shared by the commands that put things back.
type restoreFlags struct {
	DryRun       bool `short:"n" help:"Print the plan, and change nothing."`
	Yes          bool `short:"y" help:"Do not ask before changing more than one path."`
	MetadataOnly bool `help:"Repair modes, owners and attributes, but no content."`
	Force        bool `help:"Go on despite later changes, chattr flags, another OS release or a blocker."`
	Remount      bool `help:"Make read-only mounts writable meanwhile."`
	NoRecord     bool `help:"Do not write to the store; move what is replaced to a private place."`
	messageFlag
}

type restoreCommand struct {
	What []string `arg:"" optional:"" name:"id|path" help:"One entry; or, with --at, the paths to restore."`
	At   string   `placeholder:"POINT" help:"Make the paths, or the whole scope, as they were at POINT."`
	restoreFlags
}

func (*restoreCommand) Help() string {
	return `What is replaced is recorded first, so a restore can itself be undone. Account files and authorized_keys keep their present content unless named. A path alone lists its versions.

` + pointHelp + `

Examples:

	sc restore 1432
	sc restore --at yesterday /etc/pam.d
	sc --root /mnt restore --at before-upgrade --remount`
}

func (c *restoreCommand) Run(s *session) error {
	if c.At == "" && len(c.What) != 1 {
		return s.usage("give one entry, or --at and a point")
	}
	return s.restoreChosen(c.selector, c.restoreFlags, false)
}

func (c *restoreCommand) selector(s *session, v *store.View) (restore.Selector, error) {
	if c.At == "" {
		if id, ok := history.ParseID(c.What[0]); ok {
			e, err := v.Entry(id)
			return restore.Entry(e), err
		}
		if set, ok := history.ParseSet(c.What[0]); ok {
			return nil, hinted{usageError{fmt.Errorf("%v is a set, not an entry", set)}, s.command("undo", set.String())}
		}
		return nil, c.listVersions(s, v)
	}
	paths, err := s.knownPaths(v, c.What)
	if err != nil {
		return nil, err
	}
	point, err := s.point(v, c.At)
	return restore.At(point, paths), err
}

// listVersions ends in an error, so that no script takes it for a restore.
func (c *restoreCommand) listVersions(s *session, v *store.View) error {
	list := &logCommand{Paths: c.What}
	query, err := list.query(s, v)
	if err == nil {
		_, _, err = list.print(s, v, history.Log(v, query), screenful)
	}
	if err != nil {
		return err
	}
	return hinted{
		usageError{fmt.Errorf("nothing was restored: choose a version of %s", query.Paths[0])},
		s.command("restore", "ID") + ", or " + s.command("undo", query.Paths[0]),
	}
}

// restoreChosen closes the view that choose looks at before the engine opens its own.
func (s *session) restoreChosen(choose func(*session, *store.View) (restore.Selector, error), flags restoreFlags, skipChanged bool) error {
	view, err := s.read()
	if err != nil {
		return err
	}
	selector, err := choose(s, view)
	if view.Close(); err != nil {
		return err
	}
	return s.restore(selector, flags, skipChanged)
}

// restore runs the engine, and reports what it did.
func (s *session) restore(selector restore.Selector, flags restoreFlags, skipChanged bool) error {
	options := restore.Options{
		DryRun: flags.DryRun, MetadataOnly: flags.MetadataOnly, Force: flags.Force, SkipChanged: skipChanged,
		Remount: flags.Remount, NoRecord: flags.NoRecord, Message: flags.Message, Vet: s.vet(flags),
	}
	if !flags.DryRun && !flags.NoRecord {
		s.catchUp()
	}
	progress := s.progress("restoring")
	shown := false
	if !flags.Yes {
		options.Confirm = func(plan *restore.Plan) error {
			if shown {
				s.remark("the files have changed meanwhile; this is the new plan")
			}
			s.printPlan(plan, !isTerminal(os.Stdin))
			defer progress.end()
			shown = true
			return s.confirm("Change " + count(len(plan.Steps), "path") + "?")
		}
	}
	outcome, err := s.runEngine(selector, options, progress)
	if outcome == nil {
		return err
	}
	s.problems = s.problems || len(outcome.Leftovers) > 0
	if flags.DryRun {
		s.printDryRun(outcome.Plan)
	} else {
		s.printOutcome(outcome, shown)
	}
	return err
}

func (s *session) runEngine(selector restore.Selector, options restore.Options, progress *progress) (*restore.Outcome, error) {
	defer progress.end()
	if !options.DryRun {
		s.settleTrial()
	}
	engine := s.engine()
	engine.Checkpoint = writing(progress)
	return engine.Run(selector, options)
}

// writing returns the checkpoint of an engine that a person is waiting for.
func writing(progress *progress) func(restore.Phase) {
	return func(phase restore.Phase) {
		switch phase {
		case restore.Beginning:
			holdOn()
		case restore.Staged, restore.Placed:
			progress.add(1, -1)
		}
	}
}

// holdOn lets the writes, which are brief, finish even if the connection drops,
// Ctrl-C is pressed or the machine is shut down. They may be what mends it.
// The signals are caught, since a command that is run later would inherit an ignored one.
func holdOn() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
}
