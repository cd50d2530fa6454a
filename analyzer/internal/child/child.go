// Package child runs a person's own programs, such as their editor, on sc's terminal.
//
// sc outlives the program whatever signal comes, so that it can still end a set
// or abort a trial afterwards.
package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"smartconfig/analyzer/internal/hint"
	"smartconfig/shared/printable"
)

// Status is an exit code. As an error, it ends sc with that code and no message.
type Status int //nolint:errname // it is an outcome, not a failure

// sc's own exit codes.
//
//nolint:errname // they are outcomes, not failures
const (
	Done     Status = 0
	Failed   Status = 1
	BadUsage Status = 2
	// Troubled says that the command ran, and found problems or left part undone.
	Troubled Status = 3
)

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Find refuses a program that cannot be run, before anything has been begun for it.
func Find(name string) error {
	_, err := exec.LookPath(name)
	if err == nil {
		return nil
	}
	err = fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	if strings.ContainsAny(name, " ;|>") {
		return hint.With(err, hint.Text("for a shell's line, write: -- "+printable.Command("sh", "-c", name)))
	}
	return err
}

// Run runs a program to its end, and kills it if ctx is done first.
func Run(ctx context.Context, words []string) (Status, error) {
	program := exec.CommandContext(ctx, words[0], words[1:]...)
	program.Stdin = os.Stdin
	program.Stdout = os.Stdout
	program.Stderr = os.Stderr

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := program.Start(); err != nil {
		return Failed, err
	}
	go forward(signals, program.Process)

	_ = program.Wait() // Its state says how it ended.
	status := program.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + Status(status.Signal()), nil // This is how a shell reports it.
	}
	return Status(status.ExitStatus()), nil
}

// forward passes on all but SIGINT and SIGQUIT, which the terminal sends to the program itself.
func forward(signals <-chan os.Signal, to *os.Process) {
	for received := range signals {
		if received == syscall.SIGTERM || received == syscall.SIGHUP {
			_ = to.Signal(received) // It may have ended already.
		}
	}
}

// CatchSignals keeps sc running through some signals from now on. They are caught
// and not ignored, since a program that sc runs later would inherit an ignored one.
func CatchSignals(signals ...os.Signal) { signal.Notify(make(chan os.Signal, 1), signals...) }
