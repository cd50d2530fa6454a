package container

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// patience bounds every command and wait. Only a failing test ever uses it up.
	patience = 2 * time.Minute

	// tokenFile holds a secret that only this container has.
	tokenFile = "/.throwaway"
	// exitRefused is the exit code of a script that found itself anywhere else.
	exitRefused = 125
)

// Result is how a script ended.
type Result struct {
	Script, Stdout, Stderr string
	Code                   int
}

func (r Result) String() string {
	return fmt.Sprintf("%s\nexit code %d\n%s%s", r.Script, r.Code, r.Stdout, r.Stderr)
}

// Try runs a bash script as root in the machine, up to its first failing command.
// As ever in bash, a command after "!" or before "&&" does not count as one.
func (c *Container) Try(script string) Result {
	c.t.Helper()
	if c.boot == nil {
		c.t.Fatal("the machine is off")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, "nsenter", "--target", c.boot.init,
		"--mount", "--pid", "--uts", "--ipc", "--net", "--cgroup", "--root", "--wd",
		"/bin/bash", "-e", "-o", "pipefail", "-c", guarded(c.token, script))
	command.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"}
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = 10 * time.Second // for what the script left running with its output
	err := command.Run()
	result := Result{script, stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
	_, exited := errors.AsType[*exec.ExitError](err)
	couldNotRun := err != nil && !exited
	if couldNotRun || ctx.Err() != nil {
		c.t.Fatalf("%v: %v", errors.Join(ctx.Err(), err), result)
	}
	return result
}

// guarded makes a script refuse to run anywhere but in the container that has the token.
func guarded(token, script string) string {
	return fmt.Sprintf(`[ -f %[1]s ] && [ "$(<%[1]s)" = %[2]s ] || { echo 'not in the throwaway container' >&2; exit %[3]d; }; umask 022; %[4]s`,
		tokenFile, token, exitRefused, script)
}

// Run is Try for a script that must succeed. It returns the output, less the space around it.
func (c *Container) Run(script string) string {
	c.t.Helper()
	result := c.Try(script)
	if result.Code != 0 {
		c.t.Fatal(result)
	}
	return strings.TrimSpace(result.Stdout)
}

// Expect runs a script, and fails the test unless it prints want.
func (c *Container) Expect(script, want string) {
	c.t.Helper()
	if result := c.Try(script); strings.TrimSpace(result.Stdout) != want {
		c.t.Fatalf("want %q from: %v", want, result)
	}
}

// Await runs a script again and again until it succeeds.
func (c *Container) Await(script string) {
	c.t.Helper()
	var last Result
	succeeds := func() bool {
		last = c.Try(script)
		return last.Code == 0
	}
	if !poll(succeeds) {
		c.t.Fatalf("gave up waiting for: %v", last)
	}
}

// Eventually waits for a condition.
func (c *Container) Eventually(what string, holds func() bool) {
	c.t.Helper()
	if !poll(holds) {
		c.t.Fatalf("gave up waiting until %s", what)
	}
}

// poll backs off, since each look may start several programs on a busy machine.
func poll(holds func() bool) bool {
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
