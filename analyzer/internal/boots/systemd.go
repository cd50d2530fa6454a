package boots

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"smartconfig/shared/proc"
)

// RunningID returns the kernel's id for the boot that is under way.
func RunningID() (string, error) { return proc.BootID() }

// ErrCutShort says that the machine was shut down before its boot had ended.
var ErrCutShort = errors.New("the machine is shutting down")

// AwaitOutcome waits until the running systemd has nothing more to start, and
// returns how far it got. A job that never ends does not put that off for ever.
func AwaitOutcome(ctx context.Context) (Outcome, error) {
	const bootPatience = 15 * time.Minute
	waiting, cancel := context.WithTimeout(ctx, bootPatience)
	defer cancel()
	// It exits 1 in any state but "running", so only its output tells.
	if state, _ := systemctl(waiting, "is-system-running", "--wait"); state == "stopping" {
		return Outcome{}, ErrCutShort
	}
	failed, err := awaitFailures(ctx)
	if err != nil {
		return Outcome{}, err
	}
	target, err := systemctl(ctx, "show", "--property=ActiveState", "--value", "default.target")
	return Outcome{Reached: target == "active", Failed: failed}, err
}

// awaitFailures lists the failed units. One that systemd keeps restarting is not
// failed yet, and may never be, so it is given time to come up or give up.
func awaitFailures(ctx context.Context) ([]string, error) {
	const restartPatience = time.Minute
	for deadline := time.Now().Add(restartPatience); ; time.Sleep(500 * time.Millisecond) {
		table, err := systemctl(ctx, "list-units", "--state=failed,activating", "--plain", "--no-legend", "--full")
		failed, settled := []string(nil), true
		for row := range strings.Lines(table) {
			// The unit, whether it is loaded, and its state.
			if columns := strings.Fields(row); len(columns) > 2 {
				failed = append(failed, columns[0])
				settled = settled && (columns[2] == "failed" || !matters(columns[0]))
			}
		}
		if err != nil || settled || time.Now().After(deadline) {
			return failed, err
		}
	}
}

func systemctl(ctx context.Context, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, "systemctl", args...).Output()
	if err != nil {
		err = fmt.Errorf("systemctl %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), err
}
