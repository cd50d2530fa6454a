package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

var oddNames = []string{"with space", "new\nline", "esc\x1b[31m", "latin\xe9", `quote"back\slash`, "-dash", "a,b", "$(x)", "bidi\u202e"}

func TestOddNamesAreRecordedPrintedSafelyAndRestored(t *testing.T) {
	t.Parallel()
	m := newMachine(t, ":")
	for _, name := range oddNames {
		path := "/etc/" + name
		systest.Write(t, m.root+path, "old\n")
		id := strings.TrimSpace(m.sc("snapshot", "-q", "--message="+name, path))
		systest.Write(t, m.root+path, "new\n")
		printed := m.sc("diff", "--stat", path) + m.sc("diff", path) + m.sc("scope", path) + m.sc("show", id) + m.sc("restore", id) + m.sc("log")
		if strings.ContainsAny(printed, "\x1b\u202e\ufffd") || strings.Contains(printed, "new\nline") {
			t.Errorf("%q is printed raw:\n%s", name, printed)
		}
		if content, err := os.ReadFile(m.root + path); string(content) != "old\n" {
			t.Errorf("%q holds %q, %v", name, content, err)
		}
		if e := m.log(path)[0]; e.Path != path && string(e.PathBase64) != path {
			t.Errorf("%q in JSON: %+v", name, e)
		}
	}
}

func randomText(random *rand.Rand) string {
	lines := [][]string{{"a\n", "b\n"}, {"a\r\n", "b\r\n", "c\n"}, {"caf\xe9\n", "\n", "-- x\n", "@@ -1 +1 @@\n", "\\ No\n", "\ttab\n"}}[random.IntN(3)]
	var text strings.Builder
	for range random.IntN(4) * random.IntN(40) {
		text.WriteString(lines[random.IntN(len(lines))])
	}
	return text.String() + []string{"", "", "no newline", "\r"}[random.IntN(4)]
}

func TestPatchTurnsAnyDiffIntoTheExactBytes(t *testing.T) {
	t.Parallel()
	systest.NeedTools(t, "patch")
	random := rand.New(rand.NewPCG(1, 2))
	m, other := newMachine(t, ":"), newMachine(t, ":")
	names := slices.Clone(oddNames)
	for i := range 300 {
		names = append(names, fmt.Sprint("f", i))
	}
	for i, name := range names {
		if old := randomText(random); i%20 != 19 {
			systest.Write(t, m.root+"/etc/"+name, old)
			systest.Write(t, other.root+"/etc/"+name, old)
		}
	}
	m.sc("snapshot")
	for i, name := range names {
		switch path := m.root + "/etc/" + name; i % 20 {
		case 19: // a diff has no way to create or delete an empty file
			systest.Write(t, path, "created\n"+randomText(random))
		default:
			systest.Write(t, path, randomText(random))
		}
	}
	m.sh("chmod 755 etc/f1*")
	patch := exec.Command("patch", "-p1", "--fuzz=0", "--batch", "--directory", other.root)
	patch.Stdin = strings.NewReader(m.sc("diff"))
	if output, err := patch.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	m.sh("diff -r etc " + other.root + "/etc")
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "seq 200000 >etc/big")
	m.sc("snapshot")
	if output := m.sh("sc --root . log -p | head -n 1 >/dev/null"); output != "" {
		t.Errorf("it says %q", output)
	}
}

func TestLackOfPermissionIsAnErrorWithSudoAsTheHint(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	m := newMachine(t, "chmod 755 . ..")
	m.sc("snapshot")
	command := m.command("diff")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	output, _ := command.CombinedOutput()
	want := fmt.Sprintf("sc: read store %s/var/lib/smartconfig: permission denied\nhint: sudo sc --root %[1]s diff\n", m.root)
	if string(output) != want || command.ProcessState.ExitCode() != 1 {
		t.Errorf("exit %d: %s", command.ProcessState.ExitCode(), output)
	}
}

func TestRunExitsAsItsCommandDidThoughSomethingWasNotRecorded(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	m := newMachine(t, "mkdir -m 0 etc/closed; chown -R 65534 .; chmod 755 . ..")
	command := m.command("run", "--", "true")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "not recorded: list /etc/closed") {
		t.Errorf("%v: %s", err, output)
	}
}
