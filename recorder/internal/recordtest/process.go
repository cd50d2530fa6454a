package recordtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"smartconfig/shared/systest"
)

// Process is a running recorder.
type Process struct {
	site    *Site
	command *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Launch starts a recorder, whose stderr goes to a file unless the command has
// one. If it is still running when the test ends, it must stop cleanly.
func (s *Site) Launch(command *exec.Cmd) *Process {
	s.Helper()
	p := &Process{site: s, command: command, logPath: filepath.Join(s.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logPath)
	systest.Must(s, err)
	defer log.Close()
	if command.Stderr == nil {
		command.Stderr = log
	}
	if err := command.Start(); err != nil && command.SysProcAttr != nil {
		systest.Lacking(s, "user namespaces: "+err.Error())
	} else {
		systest.Must(s, err)
	}
	go func() {
		_ = command.Wait() // its outcome is in ProcessState
		close(p.exited)
	}()
	s.Cleanup(func() {
		defer p.Kill()
		if log := p.Log(); s.Failed() {
			s.Logf("the recorder's log ends:\n%s", log[max(len(log)-4000, 0):])
		} else if p.running() {
			p.Stop()
		}
	})
	return p
}

// AwaitBaseline waits for the start's scan, and passes over the entries of a first one.
func (p *Process) AwaitBaseline() *Process {
	p.site.Helper()
	p.AwaitLog("baseline:")
	if p.site.seen == 0 {
		p.site.News()
	}
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns what has been logged.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

// AwaitLog waits until some text has been logged.
func (p *Process) AwaitLog(text string) {
	p.site.Helper()
	systest.Eventually(p.site, fmt.Sprintf("%q is logged", text), func() bool {
		running := p.running() // before the log is read, which is then complete if this is false
		logged := strings.Contains(p.Log(), text)
		if !running && !logged {
			p.site.Fatalf("the recorder exited without logging %q", text)
		}
		return logged
	})
}

// ExpectLogged fails unless some text has been logged just so many times.
func (p *Process) ExpectLogged(text string, times int) {
	p.site.Helper()
	if times > 0 {
		p.AwaitLog(text)
	}
	if got := strings.Count(p.Log(), text); got != times {
		p.site.Errorf("%q was logged %d times, want %d", text, got, times)
	}
}

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal, unless the process has exited.
func (p *Process) Signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

// Frozen runs do while every thread of the process is stopped.
func (p *Process) Frozen(do func()) {
	p.site.Helper()
	p.Signal(syscall.SIGSTOP)
	defer p.Signal(syscall.SIGCONT)
	systest.Eventually(p.site, "the recorder is frozen", func() bool {
		threads := p.procFiles("task/*/status")
		return strings.Count(threads, "\nState:\tT") == strings.Count(threads, "\nState:")
	})
	do()
}

// Watches returns the number of inotify watches that the kernel holds for the process.
func (p *Process) Watches() int { return strings.Count(p.procFiles("fdinfo/*"), "inotify wd:") }

// AwaitWatch waits until the process has an inotify watch on the directory that is now at a path.
func (p *Process) AwaitWatch(path string) {
	p.site.Helper()
	var dir unix.Stat_t
	systest.Must(p.site, unix.Stat(p.site.Root+path, &dir))
	// The kernel prints its own form of a device's number, in which the minor has 20 bits.
	watch := regexp.MustCompile(fmt.Sprintf(`inotify wd:\w+ ino:%x sdev:%x `, dir.Ino, unix.Major(dir.Dev)<<20|unix.Minor(dir.Dev)))
	systest.Eventually(p.site, path+" is watched", func() bool { return watch.MatchString(p.procFiles("fdinfo/*")) })
}

// Marks returns the number of fanotify marks that the kernel holds for the process.
func (p *Process) Marks() int { return strings.Count(p.procFiles("fdinfo/*"), "fanotify ino:") }

func (p *Process) procFiles(pattern string) string {
	names, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", p.PID(), pattern))
	var all strings.Builder
	for _, name := range names {
		text, _ := os.ReadFile(name) // threads and descriptors come and go
		all.Write(text)
	}
	return all.String()
}

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.site.Helper()
	systest.Eventually(p.site, "the recorder exits", func() bool { return !p.running() })
	return p.command.ProcessState.ExitCode()
}

// Stop ends the process as a service manager would, and fails unless it exits with 0.
func (p *Process) Stop() {
	p.site.Helper()
	p.Signal(syscall.SIGTERM)
	if code := p.Wait(); code != 0 {
		p.site.Fatalf("the recorder exited with %d:\n%s", code, p.Log())
	}
}

// Kill ends the process at once.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}
