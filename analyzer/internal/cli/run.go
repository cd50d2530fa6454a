package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type runCommand struct {
	messageFlag
	Command []string `arg:"" passthrough:"partial" help:"The command and its arguments."`
}

func (*runCommand) Help() string {
	return `Every change while the command runs joins one set, which one "sc undo" takes back. Exits as the command did. Only the program's name is stored, never its arguments.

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
	message := cmp.Or(c.Message, filepath.Base(words[0]))
	err := s.begin(&store.Bracket{Message: store.Text(message), Lifetime: math.MaxInt64, PID: os.Getpid()})
	nested := errors.Is(err, errSetOpen) // its changes join that set
	if err != nil && !nested {
		return err
	}
	status, runErr := runToEnd(words)
	if !nested {
		switch set, paths, err := s.end(); {
		case err != nil && status == 0:
			return err
		case err != nil:
			s.remark("sc: %v", err)
		case runErr == nil:
			s.remark("%s", s.describeSet(set, paths))
		}
	}
	if runErr != nil {
		return runErr
	}
	return status
}

func findProgram(name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	} else if err = fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err)); strings.ContainsAny(name, " ;|>") {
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
