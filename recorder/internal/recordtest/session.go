package recordtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"smartconfig/shared/systest"
)

// Session is a shell that stays alive until the test ends, so that however late
// the recorder looks, it finds the writer.
type Session struct {
	site    *Site
	scripts io.Writer
	answers *bufio.Reader
}

// NoLogin is the login uid of a service.
const NoLogin = 1<<32 - 1

// Login starts a shell in the root as root, in a session that a user has logged in to.
func (s *Site) Login(uid uint32) *Session {
	s.Helper()
	systest.NeedRoot(s)
	shell := exec.Command("sh")
	shell.Args[0] = "-sh" // as login starts it
	shell.Env = append(os.Environ(), "HOME="+s.TempDir())
	shell.Dir = s.Root
	shell.Stderr = os.Stderr
	scripts, err := shell.StdinPipe()
	systest.Must(s, err)
	answers, err := shell.StdoutPipe()
	systest.Must(s, err)
	systest.Must(s, shell.Start())
	s.Cleanup(func() {
		scripts.Close()
		_ = shell.Wait() // Do has checked each script
	})
	session := &Session{s, scripts, bufio.NewReader(answers)}
	session.Do(fmt.Sprintf("umask 022; printf %d >/proc/self/loginuid || :", uid))
	if got := session.Do("cat /proc/self/loginuid"); got != fmt.Sprint(uid) {
		systest.Lacking(s, "the right to set a login uid")
	}
	return session
}

// Do runs a script that must succeed, and returns its output.
func (s *Session) Do(script string) string {
	s.site.Helper()
	_, err := fmt.Fprintf(s.scripts, "{ %s\n} </dev/null; printf '\\001%%s\\002' $?\n", script)
	systest.Must(s.site, err)
	answer, err := s.answers.ReadString('\x02')
	output, status, _ := strings.Cut(answer, "\x01")
	if status != "0\x02" {
		s.site.Fatalf("%s: %q, %v", script, answer, err)
	}
	return strings.TrimSpace(output)
}

// Linger starts a command whose standard input stays open, with nothing on it,
// until the test ends. It returns at once.
func (s *Session) Linger(command string) {
	s.site.Helper()
	fifo := s.site.TempDir() + "/input"
	s.Do("mkfifo " + fifo)
	input, err := os.OpenFile(fifo, os.O_RDWR, 0)
	systest.Must(s.site, err)
	s.site.Cleanup(func() { input.Close() })
	s.Do(fmt.Sprintf("exec 9<%s; %s <&9 >/dev/null & exec 9<&-", fifo, command))
}
