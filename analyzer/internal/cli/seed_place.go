package cli

import (
	"errors"
	"fmt"
	"time"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/snapshot"
	"smartconfig/shared/printable"
)

// liveTimeout ends a seed that has locked its administrator out.
const liveTimeout = 5 * time.Minute

// seedFlags are shared by the commands that place a snapshot.
type seedFlags struct {
	Live      bool           `help:"Seed the running machine, not one under --root."`
	Include   []string       `sep:"none" placeholder:"PATH" help:"Copy PATH although it is local or private, or holds a password or token."`
	Exclude   []string       `sep:"none" placeholder:"PATH" help:"Leave PATH as this machine has it."`
	KeepExtra bool           `help:"Do not remove the paths that only this machine has."`
	Verify    string         `placeholder:"CMD" help:"Commit if CMD succeeds, and abort if it fails."`
	Reload    string         `placeholder:"CMD" xor:"reload" help:"Run CMD after an abort, in place of the usual reloads."`
	NoReload  bool           `xor:"reload" help:"After an abort, restart nothing."`
	Timeout   *time.Duration `placeholder:"D" help:"Abort unless committed within D; 0 is never. The default is 5m with --live, else 0."`
	DryRun    bool           `short:"n" help:"Print the plan, and change nothing."`
	Yes       bool           `short:"y" help:"Do not ask."`
	Force     bool           `help:"Go on despite another OS release, renumbered accounts or chattr flags."`
}

const seedHelp = `The machine keeps its identity: local paths (such as hostname, fstab, network settings and accounts), private keys, private files and files with passwords stay as they are, and the plan lists them. Other paths that the source lacks are removed. Owners map by name.

The result is a trial, and is refused if it would stop a boot or a login. "sc commit" keeps it; "sc abort" or the machine's next boot puts everything back.`

// beginSeeding opens the machine for work on a whole configuration in little
// memory, and turns the arguments of --include and --exclude into paths.
func (s *session) beginSeeding(lists ...*[]string) (err error) {
	spareMemoryForSeeding()
	scratch.Sweep()
	if err := s.open(); err != nil {
		return err
	}
	s.machine.Frugal = true
	for _, list := range lists {
		for i := 0; err == nil && i < len(*list); i++ {
			(*list)[i], err = s.machinePath((*list)[i])
		}
	}
	return err
}

func (f *seedFlags) begin(s *session) error {
	if f.Timeout != nil && *f.Timeout < 0 {
		return s.usage("--timeout cannot be negative")
	} else if err := s.beginSeeding(&f.Include, &f.Exclude); err != nil {
		return err
	}
	switch live := s.machine.Root.Live(); {
	case live && !f.Live && !f.DryRun:
		return hinted{errors.New("nothing was changed: seeding the running machine needs --live"), s.again("--live") + "  # or --root DIR, for an image or a disk"}
	case f.Live && !live:
		return s.usage("give --live or --root, not both")
	case f.DryRun:
		return nil
	}
	return s.trials().CheckNone()
}

func (f *seedFlags) place(s *session, source *snapshot.Snapshot, origin seed.Origin) error {
	budgetMemoryForPlan(len(source.Items))
	proposal, err := seed.Propose(s.engine(), source, seed.Options{Include: f.Include, Exclude: f.Exclude, KeepExtra: f.KeepExtra, Force: f.Force})
	if err != nil {
		return s.withSeedHint(err)
	}
	changes := len(proposal.Plan.Steps)
	s.printProposal(proposal, f.DryRun, f.DryRun || !f.Yes)
	switch err := proposal.Refusal(); {
	case errors.Is(err, diagnose.ErrWouldBlock):
		return hinted{err, s.excluding(proposal.Culprit()) + "  # or --include what that needs"}
	case err != nil:
		return s.withSeedHint(err)
	case changes == 0:
		s.printUnseeded(origin)
		return nil
	case f.DryRun:
		s.remark("dry run: %s would change", count(changes, "path"))
		return nil
	case !f.Yes:
		if err := s.confirm(fmt.Sprintf("Change %s to match %s?", count(changes, "path"), printable.Line(origin.String()))); err != nil {
			return err
		}
	}
	keeper, progress := s.trials(), s.progress("seeding")
	keeper.Engine.Checkpoint = writing(progress)
	holdOn()
	t, outcome, err := proposal.Place(keeper, seed.Terms{Origin: origin, Timeout: f.timeout(), Reload: f.Reload, NoReload: f.NoReload})
	if progress.end(); err != nil {
		return s.withSeedHint(err)
	}
	s.printSeeded(origin, t, outcome, f.Verify == "")
	s.printReloads(t, f.Reload, f.NoReload)
	if f.Verify == "" {
		return nil
	}
	source.Close()
	liftMemoryBudget()
	s.out.Flush()
	if t, err = keeper.Conclude(t.ID, f.Verify); t.ID != "" {
		s.printEnded(t)
	}
	return withCauseOfEnd(err)
}

func (f *seedFlags) timeout() time.Duration {
	if f.Timeout != nil {
		return *f.Timeout
	} else if f.Live {
		return liveTimeout
	}
	return 0
}

func (s *session) excluding(path string) string { return s.again("--exclude", path) }

// withSeedHint adds the way past a refusal of an export, an import or a seed.
func (s *session) withSeedHint(err error) error {
	if e, ok := errors.AsType[*snapshot.NotKeptError](err); ok {
		return hinted{err, s.excluding(e.Path) + "  # or choose a later point"}
	}
	if e, ok := errors.AsType[*seed.OwnerError](err); ok {
		return hinted{err, s.excluding(e.Path) + "  # or first install what creates that " + string(e.Owner.Class)}
	}
	if left, ok := errors.AsType[restore.Leftover](err); ok {
		return hinted{err, s.excluding(left.Path)}
	}
	if e, ok := errors.AsType[*seed.AccountsError](err); ok {
		var flags []string
		for _, path := range e.Missing {
			flags = append(flags, "--include", path)
		}
		return hinted{err, s.again(flags...)}
	}
	switch {
	case errors.Is(err, seed.ErrOtherRelease), errors.Is(err, seed.ErrRenumbers):
		return hinted{err, s.again("--force")}
	case errors.Is(err, seed.ErrNotExported):
		return hinted{err, `give "sc export" the same --include`}
	case errors.Is(err, seed.ErrMoved):
		return hinted{err, "run it again"}
	case errors.Is(err, snapshot.ErrPartial):
		return hinted{err, `choose a later point, or run "sc snapshot" on the source`}
	}
	return err
}
