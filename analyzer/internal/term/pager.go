package term

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
)

// pager is the person's pager. It is started by the first write, so that a
// command with nothing to show does not open an empty screen.
type pager struct {
	command string // empty once it has been tried, or if there is none
	process *exec.Cmd
	input   io.WriteCloser
}

func pagerCommand() string {
	command, set := os.LookupEnv("PAGER")
	if set {
		return command
	}
	if _, err := exec.LookPath("less"); err != nil {
		return ""
	}
	return "less"
}

// Write goes to stdout if the pager cannot be run, as on a damaged system.
func (p *pager) Write(data []byte) (int, error) {
	if p.command != "" {
		p.start()
	}
	if !p.running() {
		return os.Stdout.Write(data)
	}
	return p.input.Write(data)
}

func (p *pager) start() {
	// The shell exits with 126 or 127 for a program that it cannot run, and cat then takes over.
	process := exec.Command("/bin/sh", "-c", p.command+" || [ $? -lt 126 ] || exec cat")
	p.command = ""
	process.Stdout = os.Stdout
	process.Stderr = os.Stderr
	process.Env = append([]string{"LESS=FRX"}, os.Environ()...)
	if os.Getenv("SUDO_USER") != "" {
		// Someone whom sudo lets read history must not get a root shell from less.
		process.Env = append(process.Env, "LESSSECURE=1")
	}
	input, err := process.StdinPipe()
	if err != nil {
		return
	}
	if err := process.Start(); err != nil {
		return
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is meant for the pager.
	p.process = process
	p.input = input
}

func (p *pager) running() bool { return p.process != nil }

func (p *pager) wait() {
	if !p.running() {
		return
	}
	p.input.Close()
	_ = p.process.Wait() // How a person leaves the pager is no error of ours.
}
