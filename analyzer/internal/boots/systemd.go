package boots

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// RunningID returns the kernel's id for the boot that is under way.
func RunningID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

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
	target, err := systemctl(ctx, "show", "--property=ActiveState", "--value", "default.target")
	if err != nil {
		return Outcome{}, err
	}
	failed, err := systemctl(ctx, "list-units", "--state=failed", "--plain", "--no-legend", "--full")
	outcome := Outcome{Reached: target == "active"}
	for line := range strings.Lines(failed) {
		unit, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		outcome.Failed = append(outcome.Failed, unit)
	}
	return outcome, err
}

func systemctl(ctx context.Context, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, "systemctl", args...).Output()
	if err != nil {
		err = fmt.Errorf("systemctl %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), err
}
