package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// supervisorName is the name under which the program starts itself as a view's first process.
	supervisorName = "sc-probe"
	// keptOutput is how much of the end of a command's output is kept.
	keptOutput = 16 << 10
	// The statuses that a shell gives a command which it cannot run, cannot find, or sees killed.
	statusCannotRun = 126
	statusNotFound  = 127
	statusSignalled = 128
)

// orders tell a supervisor that its view is ready.
type orders struct {
	Dir []byte
	// Addresses are those that the command may bind to, unless it may bind to any.
	Addresses  []netip.Addr
	AnyAddress bool
}

// report is a supervisor's answer.
type report struct {
	// Failure says why the command could not be confined, and so was not run.
	Failure   string
	Status    int
	NotFound  bool
	Unreached int
}

// supervisor is the first process of a view. When it ends, the kernel kills all the others.
type supervisor struct {
	process *exec.Cmd
	orders  io.WriteCloser
	report  *os.File
	output  tail
}

// startSupervisor must be called on the thread that has the view.
func startSupervisor(command []string) (*supervisor, error) {
	reportReader, reportWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reportWriter.Close()
	s := &supervisor{report: reportReader}
	s.process = &exec.Cmd{
		Path:       "/proc/self/exe",
		Args:       append([]string{supervisorName}, command...),
		Stdout:     &s.output,
		Stderr:     &s.output,
		ExtraFiles: []*os.File{reportWriter},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWIPC | syscall.CLONE_NEWUTS | syscall.CLONE_NEWNET,
			// A process group and a terminal would reach across namespaces.
			Setsid:    true,
			Pdeathsig: syscall.SIGKILL,
		},
	}
	s.orders, err = s.process.StdinPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		reportReader.Close()
		return nil, fmt.Errorf("start a process in new namespaces: %w", err)
	}
	return s, nil
}

// run returns once no process is left in the view.
func (s *supervisor) run(o orders, limit time.Duration) (Result, error) {
	if err := json.NewEncoder(s.orders).Encode(o); err != nil {
		return Result{}, fmt.Errorf("instruct the probe: %w", err)
	}
	timer := time.AfterFunc(limit, s.kill)
	ending := s.process.Wait()
	timedOut := !timer.Stop()

	var r report
	err := json.NewDecoder(s.report).Decode(&r)
	switch {
	case err != nil && timedOut:
		return Result{Status: statusSignalled + int(syscall.SIGKILL), TimedOut: true, Output: s.output}, nil
	case err != nil:
		return Result{}, fmt.Errorf("the probe ended without a result: %w", ending)
	case r.Failure != "":
		return Result{}, noView(errors.New(r.Failure))
	}
	return Result{Status: r.Status, NotFound: r.NotFound, Unreached: r.Unreached, Output: s.output}, nil
}

func (s *supervisor) kill() { _ = s.process.Process.Kill() } // It may have ended already.

func (s *supervisor) close() {
	if s.process.ProcessState == nil {
		s.kill()
		_ = s.process.Wait() // It was killed.
	}
	s.report.Close()
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-keptOutput, 0):]
	return len(p), nil
}
