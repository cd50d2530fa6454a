package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/printable"
)

const watchTrialName = "watch-trial"

// trials returns the keeper of the machine's trials. The machine must be open.
func (s *session) trials() *trial.Keeper {
	keeper := &trial.Keeper{Engine: s.engine(), Output: os.Stderr}
	if program, err := os.Executable(); err == nil {
		keeper.Watcher = []string{program, "--root", s.machine.Root.HostPath("/"), "--home", s.machine.Home.Dir, watchTrialName}
	}
	keeper.Settled = func(t trial.Trial) {
		for _, line := range s.endedLines(t) {
			s.remark("%s", line)
		}
	}
	keeper.Checkpoint = func(step trial.Step) {
		if step == trial.Decided {
			// As holdOn, but the trial's commands would inherit a signal that is ignored.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGTSTP, syscall.SIGPIPE)
		}
	}
	return keeper
}

// settleTrial is for a command that is about to write, and does not hold the lease yet.
// Trouble with a trial must not keep anyone from recording or restoring.
func (s *session) settleTrial() {
	if err := s.trials().Settle(); err != nil && !errors.Is(err, os.ErrPermission) {
		s.remark("sc: warning: %v", err)
	}
}

// trialHint returns "" for an error that is no trial's.
func (s *session) trialHint(err error) string {
	if open, ok := errors.AsType[*trial.OpenError](err); ok {
		if open.State != trial.Open {
			return s.command("recover")
		}
		return "end it first: " + s.command("commit", string(open.ID)) + ", or " + s.command("abort")
	}
	if other, ok := errors.AsType[*trial.NotYoursError](err); ok {
		return s.command("commit", string(other.ID))
	}
	if ended, ok := errors.AsType[*trial.EndedError](err); ok {
		return s.afterEndHint(ended.Trial)
	}
	if outside, ok := errors.AsType[*trial.OutOfScopeError](err); ok {
		return "name the files in it, or see: " + s.command("scope", outside.Path)
	}
	switch {
	case errors.As(err, new(*trial.EarlyBootError)):
		return "make that change with a console at hand, after: " + s.command("check")
	case errors.Is(err, trial.ErrNone):
		return "to start one: " + s.command("try")
	case errors.Is(err, trial.ErrUnknown):
		return s.command("status")
	case errors.Is(err, trial.ErrNoCommand):
		return "check by hand, then: " + s.again("--no-verify")
	case errors.Is(err, trial.ErrDamaged):
		return "to give up the trial, and leave its paths as they are: " + printable.Command("rm", "-r", s.machine.Root.HostPath(trial.Dir))
	}
	return ""
}

func (s *session) afterEndHint(t trial.Trial) string {
	switch {
	case t.State == trial.Aborted && s.name != "abort" && len(t.End.Sets) > 0:
		return "to bring its changes back: " + s.redoCommand(t)
	case t.State == trial.Committed && s.name == "abort":
		return "to go back all the same: " + s.command(append([]string{"restore", "--at", t.Point.String()}, t.Paths...)...)
	}
	return ""
}

type watchTrialCommand struct {
	ID string `arg:"" name:"trial" help:"The trial's id."`
}

func (*watchTrialCommand) Help() string {
	return `Runs until the trial has ended, and aborts it when it is due. "sc try" starts this, as a systemd service or else as a detached process.

Example:

	journalctl --unit 'smartconfig-trial*'`
}

func (c *watchTrialCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	stopped, release := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer release()
	return s.unattendedTrials().Watch(stopped, trialID(c.ID))
}

// unattendedTrials is trials for when someone may be locked out meanwhile.
func (s *session) unattendedTrials() *trial.Keeper {
	keeper := s.trials()
	keeper.Engine.Patience = leasePatience / 5
	return keeper
}
