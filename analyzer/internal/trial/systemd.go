package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/proc"
)

// bootUnit is the shipped unit that calls Recover at boot.
const bootUnit = "smartconfig-trial.service"

// bootPatience is the age at which a boot counts as ended, whatever it still waits for.
const bootPatience = 15 * time.Minute

// ErrNoUnit refuses a trial that nothing would look after during its boot.
var ErrNoUnit = errors.New("a trial can span a reboot only under systemd, with " + bootUnit + " installed")

// errReboot asks for the reboot, once every claim and lease has been let go.
var errReboot = errors.New("the machine has to be restarted")

// underSystemd is sd_booted(3).
func underSystemd() bool {
	info, err := os.Stat("/run/systemd/system")
	return err == nil && info.IsDir()
}

// CoversBoot reports whether the running machine's next boot would see to a trial.
func CoversBoot() bool {
	state, _ := ask("systemctl", "show", "--property=LoadState", "--value", bootUnit)
	return state == "loaded"
}

// startUnit has systemd run the watcher, out of reach of the caller's session,
// and start it again if it is killed. The unit has none of the user's text in it.
func startUnit(id ID, words []string) error {
	args := []string{"--quiet", "--collect", "--unit=smartconfig-trial-" + string(id), "--description=Deadline of SmartConfig trial " + string(id)}
	for _, property := range []string{
		// It has to run in a boot that never gets as far as sysinit.target, and in emergency mode.
		"DefaultDependencies=no", "IgnoreOnIsolate=yes", "Conflicts=shutdown.target", "Before=shutdown.target",
		"Restart=on-failure", "RestartSec=1s", "RestartForceExitStatus=SIGHUP SIGINT SIGTERM SIGPIPE", "StartLimitIntervalSec=0",
		// What a reload command starts stays running.
		"KillMode=process", "TimeoutStopSec=30s", "SyslogIdentifier=sc", "OOMScoreAdjust=-900",
	} {
		args = append(args, "--property="+property)
	}
	// So that it is stopped while the disks are still mounted. During a boot it must wait for nothing.
	if state := systemState(); state == "running" || state == "degraded" {
		args = append(args, "--property=After=local-fs.target")
	}
	args = append(args, "--", words[0])
	for _, word := range words[1:] {
		args = append(args, strings.ReplaceAll(word, "$", "$$")) // systemd.service(5) expands variables in arguments
	}
	_, err := ask("systemd-run", args...)
	return err
}

// booting reports whether systemd has yet to start what a command may need.
func booting() bool {
	state := systemState()
	return state == "stopping" || (state == "initializing" || state == "starting") && ageOfInit() < bootPatience
}

func systemState() string {
	state, _ := ask("systemctl", "is-system-running") // it fails in every state but "running"
	return state
}

// ageOfInit is not the uptime, which in a container is the host's.
func ageOfInit() time.Duration {
	const tick = 10 * time.Millisecond // USER_HZ
	text, _ := os.ReadFile("/proc/1/stat")
	stat, _ := proc.ParseStat(string(text))
	return uptime() - time.Duration(stat.Started)*tick
}

func activeState(unit string) string {
	state, _ := ask("systemctl", "show", "--property=ActiveState", "--value", unit)
	return state
}

// resetFailedSince lets the units that have failed since a moment of this boot
// start again at once, and reports whether there were any. Older failures stay on show.
func resetFailedSince(moment time.Time) (found bool) {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // in every kernel
	since := time.Duration(now.Nano()) - time.Since(moment)
	failed, _ := ask("systemctl", "list-units", "--state=failed", "--plain", "--no-legend", "--full")
	for line := range strings.Lines(failed) {
		unit, _, _ := strings.Cut(line, " ")
		text, _ := ask("systemctl", "show", "--property=StateChangeTimestampMonotonic", "--value", "--", unit)
		if changed, err := time.ParseDuration(text + "us"); err == nil && changed >= since {
			_, err = ask("systemctl", "reset-failed", "--", unit)
			found = found || err == nil
		}
	}
	return found
}

// reboot asks systemd itself, since logind may not be there, and would heed
// inhibitors. If the units needed for an orderly one are broken, it does without.
func reboot() error {
	_, err := ask("systemctl", "start", "--no-block", "--job-mode=replace-irreversibly", "reboot.target")
	if err != nil {
		_, err = ask("systemctl", "reboot", "--force")
	}
	return err
}

func ask(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(exit.Stderr))
	}
	return string(bytes.TrimSpace(output)), err
}
