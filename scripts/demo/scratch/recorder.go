package scratch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Environ returns this process's environment without $SC_HOME, which would send a command on a
// scratch root to a real store.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SC_HOME=") })
}

// A Line is one line of the recorder's log, and when it arrived.
type Line struct {
	Text string
	Time time.Time
}

// A Recorder is a running scd-recorder.
type Recorder struct {
	Baseline Line // the line that announced the first scan

	cmd   *exec.Cmd
	lines chan Line // closed when the process has closed its stderr
	last  Line      // the latest taken from lines, to explain a failure
}

// StartRecorder runs binary on root, and returns once its baseline is durable.
// The caller must call Stop.
func StartRecorder(ctx context.Context, binary, root string) (*Recorder, error) {
	cmd := exec.CommandContext(ctx, binary, "--root", root)
	cmd.Env = Environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start the recorder: %w", err)
	}

	// Room for far more lines than any script causes, so that logging never holds the recorder up.
	r := &Recorder{cmd: cmd, lines: make(chan Line, 1<<16)}
	go func() {
		defer close(r.lines)
		for scanner := bufio.NewScanner(stderr); scanner.Scan(); {
			r.lines <- Line{Text: scanner.Text(), Time: time.Now()}
		}
	}()

	r.Baseline, err = r.Await(func(text string) bool { return strings.Contains(text, "baseline:") })
	if err != nil {
		_ = r.Stop() // err already says what went wrong
		return nil, fmt.Errorf("await baseline: %w", err)
	}
	return r, nil
}

// PID returns the recorder's process id.
func (r *Recorder) PID() int { return r.cmd.Process.Pid }

// Await consumes the log up to the first line that matches, and returns that line.
func (r *Recorder) Await(matches func(text string) bool) (Line, error) {
	timeout := time.After(patience)
	for {
		select {
		case line, open := <-r.lines:
			if !open {
				return Line{}, fmt.Errorf("the recorder exited after %q", r.last.Text)
			}
			r.last = line
			if matches(line.Text) {
				return line, nil
			}
		case <-timeout:
			return Line{}, fmt.Errorf("no such line in %v; the recorder last said %q", patience, r.last.Text)
		}
	}
}

// Stop ends the recorder as a service manager would, and fails unless it exits cleanly.
// Calling it again does nothing.
func (r *Recorder) Stop() error {
	if r.cmd.ProcessState != nil {
		return nil
	}
	signalErr := r.cmd.Process.Signal(syscall.SIGTERM)
	deadline := time.AfterFunc(patience, func() { _ = r.cmd.Process.Kill() })
	defer deadline.Stop()
	for line := range r.lines {
		r.last = line
	}
	if err := errors.Join(signalErr, r.cmd.Wait()); err != nil {
		return fmt.Errorf("stop recorder: %w, after %q", err, r.last.Text)
	}
	return nil
}
