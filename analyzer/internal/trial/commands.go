package trial

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"smartconfig/analyzer/internal/systemd"
	"smartconfig/shared/store"
)

// commandPatience keeps a command that hangs from holding up a trial's end for ever.
const commandPatience = 2 * time.Minute

const idVariable = "SC_TRIAL"

// Commands are for the host's shell. They find the trial's id in $SC_TRIAL, and
// the machine's root in $SC_ROOT.
type Commands struct {
	// Reload makes the files that an abort has put back take effect.
	Reload store.Text `json:"reload,omitempty"`
	// Verify has to pass for a commit, and is run again after an abort.
	Verify store.Text `json:"verify,omitempty"`
	// Dir is where they are run, for as long as it exists.
	Dir store.Text `json:"dir,omitempty"`
}

// ErrNoCommand says that a trial has a verify command which nothing here may run.
var ErrNoCommand = errors.New("its verify command is not at hand: under --root, only a trial's own watcher has that")

// commands returns those that this process may run for a trial.
func (mgr *Manager) commands(r *record) (commands Commands, have bool) {
	if mgr.owned == r.ID {
		return mgr.own, true
	}
	if mgr.live() && r.Home != "" {
		return r.Commands, true
	}
	return Commands{}, false
}

func (mgr *Manager) run(id ID, dir store.Text, command string) Result {
	return mgr.runWith(id, dir, command, nil, mgr.Output)
}

func (mgr *Manager) runWith(id ID, dir store.Text, command string, input io.Reader, output io.Writer) Result {
	if command == "" {
		return Result{}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandPatience)
	defer cancel()
	shell := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if info, err := os.Stat(string(dir)); err == nil && info.IsDir() {
		shell.Dir = string(dir)
	}
	shell.Env = append(shell.Environ(), idVariable+"="+string(id), "SC_ROOT="+mgr.Engine.Machine.Root.HostPath("/"))
	shell.Stdin = input
	shell.Stdout = output
	shell.Stderr = mgr.Output
	shell.WaitDelay = time.Second
	// A session of its own outlives a dropped connection, and can be ended whole.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	err := shell.Run()
	switch {
	case ctx.Err() != nil:
		return Result{true, fmt.Sprintf("still running after %v", commandPatience)}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return Result{true, err.Error()}
	}
	return Result{Ran: true}
}

// aftercare runs the commands that follow an abort.
func (mgr *Manager) aftercare(c *claim, r *record) {
	commands, have := mgr.commands(r)
	result := func(given bool, command store.Text) Result {
		if given && !have {
			return Result{Failure: "under --root, only the trial's own watcher had it"}
		}
		return mgr.run(r.ID, commands.Dir, string(command))
	}
	mgr.liftStartLimits(r)
	r.End.Reload = result(r.HasReload, commands.Reload)
	if r.End.Reload.Failure != "" && mgr.liftStartLimits(r) {
		r.End.Reload = result(r.HasReload, commands.Reload)
	}
	if r.Reloading != nil && mgr.live() {
		mgr.reloadReverted(c, r)
	}
	r.End.Verify = result(r.HasVerify, commands.Verify)
	r.Aftercare = false
}

// liftStartLimits resets the units that failed during a trial, and reports whether there
// were any. A service that the change kept from starting may have used up its start
// limit, and systemd would then refuse the reload command's restart.
func (mgr *Manager) liftStartLimits(r *record) bool {
	if !r.HasReload || !mgr.underSystemd() || r.Boot != bootID() || r.Booted {
		return false
	}
	return systemManager.ResetFailedSince(systemd.Now() - time.Since(r.Began))
}

// Verify runs an open trial's verify command, if it has one. If that fails it
// aborts the trial, and fails with ErrVerifyFailed. No claim is held meanwhile,
// so the deadline does not wait.
func (mgr *Manager) Verify(id ID) (Trial, error) {
	c, r, err := mgr.claimOpen(id)
	if err != nil {
		return Trial{}, err
	}
	commands, have := mgr.commands(r)
	if have || !r.HasVerify {
		c.release()
		return mgr.judge(r.ID, mgr.run(r.ID, commands.Dir, string(commands.Verify)))
	}
	r.Question = &question{Token: rand.Text()}
	err = c.save(r)
	c.release()
	if err != nil {
		return Trial{}, err
	}
	return mgr.awaitAnswer(r.ID)
}

// question asks the watcher to run the verify command that it was started with.
type question struct {
	Token  string `json:"token"`
	Answer Result `json:"answer,omitzero"`
}

// awaitAnswer waits for the watcher's result. If someone else has asked since, the answer
// to that question serves as well.
func (mgr *Manager) awaitAnswer(id ID) (Trial, error) {
	m := mgr.Engine.Machine
	var answer Result
	ended := false
	await(2*commandPatience, func() bool {
		alive := watched(m, id)
		r, _ := ownRecord(m)
		ended = r == nil || r.ID != id || r.State != Open
		if !ended && r.Question != nil {
			answer = r.Question.Answer
		}
		return ended || answer.Ran || !alive
	})
	if !ended && !answer.Ran {
		return Trial{}, fmt.Errorf("trial %s stays open, since %w", id, ErrNoCommand)
	}
	return mgr.judge(id, answer)
}

// answer is the watcher's side of a question.
func (mgr *Manager) answer(asked *record) error {
	commands, have := mgr.commands(asked)
	result := Result{true, "the watcher that had it has been replaced"}
	if have {
		result = mgr.run(asked.ID, commands.Dir, string(commands.Verify))
	}
	return mgr.withRecord(claimPatience, func(c *claim, r *record) error {
		if r.ID != asked.ID || r.Question == nil || r.Question.Token != asked.Question.Token {
			return nil
		}
		r.Question.Answer = result
		return c.save(r)
	})
}
