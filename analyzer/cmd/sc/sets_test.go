package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

// The accounts of a shared machine.
const (
	twoPeople  = "printf 'alice:x:61000:1::/:/bin/false\\nbob:x:61001:1::/:/bin/false\\n' >etc/passwd; echo 0 | tee etc/a etc/b etc/c; mkfifo a.go b.go\n"
	alice, bob = 61000, 61001
)

// login is a shell of a user's, which stays until it is finished, so that the recorder can see it.
type login struct {
	machine
	shell  *exec.Cmd
	input  *os.File
	output bytes.Buffer
}

// logIn starts a script in the root. There, sc works on the machine.
func (m machine) logIn(uid int, script string) *login {
	m.Helper()
	systest.NeedRoot(m)
	setLogin := fmt.Sprintf("printf %d >/proc/self/loginuid", uid)
	if exec.Command("sh", "-c", setLogin).Run() != nil {
		systest.Lacking(m, "the right to set a login uid")
	}
	l := &login{machine: m}
	l.shell = exec.Command("sh", "-ec", setLogin+`; sc() { command sc --root "$PWD" "$@"; }; `+script)
	reader, writer, err := os.Pipe()
	systest.Must(m, err)
	defer reader.Close()
	l.input = writer
	l.shell.Dir, l.shell.Stdin, l.shell.Stdout, l.shell.Stderr = m.root, reader, &l.output, &l.output
	systest.Must(m, l.shell.Start())
	m.Cleanup(func() { writer.Close() })
	return l
}

// finish closes the script's input, and returns its output and whether it succeeded.
func (l *login) finish() (string, bool) {
	l.input.Close()
	err := l.shell.Wait()
	return l.output.String(), err == nil
}

func (l *login) succeed() string {
	l.Helper()
	output, ok := l.finish()
	if !ok {
		l.Fatalf("%s failed:\n%s", l.shell.Args[2], output)
	}
	return output
}

func (m machine) awaitFile(name string) {
	m.Helper()
	systest.Eventually(m, name+" exists", func() bool {
		_, err := os.Stat(m.root + "/" + name)
		return err == nil
	})
}

func (m machine) startNaming() recorder {
	m.Helper()
	systest.NeedRoot(m)
	r := m.startRecorder().await("baseline:")
	if r.said("without authors") {
		systest.Lacking(m, "fanotify")
	}
	return r
}

// expectNewest checks the user and the message of a path's newest entry, and returns its set.
func (m machine) expectNewest(path, user, message string) string {
	m.Helper()
	var e struct {
		Set, Message string
		By           struct{ User string }
	}
	systest.Must(m, json.Unmarshal([]byte(m.sc("log", "--json", "-n", "1", path)), &e))
	if e.By.User != user || e.Message != message {
		m.Errorf("%s is by %q for %q, want by %q for %q", path, e.By.User, e.Message, user, message)
	}
	return e.Set
}

func TestCallerOfARunIsTheAuthorOfAQuickCommand(t *testing.T) {
	t.Parallel()
	m := newMachine(t, twoPeople)
	m.logIn(alice, "sc run -m alone -- chmod 600 etc/a").succeed()
	m.expectNewest("/etc/a", "alice", "alone")

	r := m.startNaming()
	m.logIn(alice, fmt.Sprintf("sc run -m recorded -- sh -c 'kill -STOP %[1]d; chmod 600 etc/b; kill -CONT %[1]d'", r.process.Process.Pid)).succeed()
	m.expectNewest("/etc/b", "alice", "recorded")
}

func TestOverlappingRunsKeepTheirOwnChanges(t *testing.T) {
	t.Parallel()
	for name, second := range map[string]int{"bob": bob, "alice": alice} {
		m := newMachine(t, twoPeople)
		r := m.startNaming()
		const script = "sc run -m for-%[1]s -- sh -c ': >%[1]s.ready; read -r _ <%[1]s.go; echo 1 >etc/%[1]s; read -r _ || :'"
		one := m.logIn(alice, fmt.Sprintf(script, "a"))
		m.awaitFile("a.ready")
		other := m.logIn(second, fmt.Sprintf(script, "b"))
		m.awaitFile("b.ready")
		m.sh("echo >a.go; echo >b.go")
		r.await("/etc/a").await("/etc/b")
		for _, l := range []*login{one, other} {
			if output := l.succeed(); !strings.HasPrefix(output, "1 path changed") {
				t.Error(output)
			}
		}
		if m.expectNewest("/etc/a", "alice", "for-a") == m.expectNewest("/etc/b", name, "for-b") {
			t.Error("the two runs have one set")
		}
	}
}

func TestSecondRunIsRefusedWhereAuthorsAreNotKnown(t *testing.T) {
	t.Parallel()
	m := newMachine(t, twoPeople)
	first := m.logIn(alice, "sc run -m hers -- sh -c ': >a.ready; read -r _ || :'")
	m.awaitFile("a.ready")
	output, ok := m.logIn(bob, "sc run -m his -- touch etc/new").finish()
	if _, err := os.Stat(m.root + "/etc/new"); ok || err == nil || !strings.Contains(output, "a set is already open") {
		t.Errorf("the second run was not refused: %s", output)
	}
	first.succeed()
}

func TestAnothersEditStaysOutOfAnOpenSetAndOutOfAReason(t *testing.T) {
	t.Parallel()
	for _, recording := range []string{"sc end", "sc snapshot -m mine; sc end", "sc tag marked; sc end"} {
		m := newMachine(t, twoPeople)
		m.startNaming()
		m.logIn(alice, "sc begin -m play").succeed()
		// A file that is still open is the longest pending.
		hers := m.logIn(alice, "exec 3>etc/a; echo 1 >&3; : >a.ready; read -r _ || :")
		his := m.logIn(bob, "exec 3>etc/b; echo 1 >&3; : >b.ready; read -r _ || :")
		m.awaitFile("a.ready")
		m.awaitFile("b.ready")
		m.logIn(alice, recording).succeed()
		hers.succeed()
		his.succeed()
		reason := "play"
		if strings.Contains(recording, "mine") {
			reason = "mine"
		}
		if m.expectNewest("/etc/a", "alice", reason) == m.expectNewest("/etc/b", "bob", "") {
			t.Errorf("%s: bob's edit is in alice's set", recording)
		}
	}
}

func TestReasonGivenLaterIsKeptAndShownAsAMessage(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "echo 1 | tee etc/a etc/b")
	r := m.startRecorder().await("baseline:")
	m.sh("echo 2 >etc/a")
	r.await("/etc/a")
	if output := m.sc("snapshot", "-m", "new disk"); !strings.HasPrefix(output, "kept the reason with") {
		t.Error(output)
	}
	if output, err := m.command("snapshot", "-m", "again").CombinedOutput(); err == nil || !bytes.Contains(output, []byte("the reason was not kept")) {
		t.Errorf("a reason for nothing: %v, %s", err, output)
	}
	r.end(syscall.SIGTERM)
	m.sc("fsck", "--repair")
	e := m.log()[0]
	if e.Path != "/etc/a" || e.Message != "new disk" {
		t.Errorf("the newest entry is %+v", e)
	}
	for _, args := range [][]string{{"log"}, {"log", "/etc/a"}, {"show", e.ID.String()}, {"show", e.Set}, {"status", "--all"}} {
		if output, _ := m.command(args...).Output(); !bytes.Contains(output, []byte("new disk")) {
			t.Errorf("sc %s:\n%s", args, output)
		}
	}
}

func TestContentAndMetadataThatChangeInOneSaveAreBothSaid(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "echo 1 >etc/a")
	r := m.startRecorder().await("baseline:")
	m.sh("echo 2 >staged; chmod 755 staged; mv staged etc/a")
	const both = "changed, mode 0644->0755"
	r.await("/etc/a " + both)
	for _, args := range [][]string{{"log"}, {"log", "/etc/a"}, {"log", "-p", "/etc/a"}, {"status", "--all"}, {"diff", "--stat", "--at", "2"}} {
		if output, _ := m.command(args...).Output(); !bytes.Contains(output, []byte(both)) {
			t.Errorf("sc %s:\n%s", args, output)
		}
	}
	var e struct{ What, Also string }
	systest.Must(t, json.Unmarshal([]byte(m.sc("log", "--json", "-n", "1")), &e))
	if e.What != "changed" || e.Also != "mode 0644->0755" {
		t.Errorf("in JSON: %+v", e)
	}
}
