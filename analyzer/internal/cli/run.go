package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"smartconfig/analyzer/internal/sets"
	"smartconfig/shared/printable"
)

type runCommand struct {
	messageFlag
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
}

func (*runCommand) Help() string {
	return `What the command changes joins one set under your name, which one "sc undo" takes back. Exits as the command did. Only the program's name is stored, never its arguments.

Example:

	sc run -m 'CIS hardening' -- ./harden.sh`
}

func (c *runCommand) Run(s *session) error {
	words := c.Command
	if words[0] == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return s.usage("name the command to run")
	}
	if err := findProgram(words[0]); err != nil {
		return err
	}
	writer, err := s.write(true)
	if err != nil {
		return err
	}
	run, err := s.sets(writer).BeginRun(cmp.Or(c.Message, filepath.Base(words[0])))
	writer.Close()
	if err != nil {
		return s.explainOpenSet(err)
	}
	status, runErr := runToEnd(words)
	ended, err := s.end(func(session sets.Session) (sets.Ended, error) { return session.EndRun(run, c.Message) })
	switch {
	case err != nil && status == 0:
		return err
	case err != nil:
		s.remark("sc: %v", err)
	case runErr == nil && !run.Nested:
		s.reportRun(run, ended)
	}
	if runErr != nil {
		return runErr
	}
	return status
}

func (s *session) reportRun(run sets.Run, ended sets.Ended) {
	if ended.Set != 0 || ended.Unplaced == 0 {
		s.remark("%s", s.describeSet(ended))
	}
	if ended.Unplaced > 0 {
		s.remark("left out of the set: %s of unknown author, made while another set was open; see: %s",
			count(ended.Unplaced, "change"), s.inline("log", "--since", run.After.String()))
	}
}

func findProgram(name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	if strings.ContainsAny(name, " ;|>") {
		return hinted{err, "for a shell's line, write: -- " + printable.Command("sh", "-c", name)}
	}
	return err
}

// runToEnd runs a command on our terminal, and outlives it whatever signal comes.
func runToEnd(words []string) (exitStatus, error) { return runUntil(context.Background(), words) }

// runUntil is runToEnd, but kills the command once ctx is done.
func runUntil(ctx context.Context, words []string) (exitStatus, error) {
	child := exec.CommandContext(ctx, words[0], words[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return exitFailed, err
	}
	go func() {
		for received := range signals {
			// The terminal sends the other two to the child itself.
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = child.Process.Signal(received)
			}
		}
	}()
	_ = child.Wait() // its state says how it ended
	if status := child.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + exitStatus(status.Signal()), nil // as a shell reports it
	}
	return exitStatus(child.ProcessState.ExitCode()), nil
}
