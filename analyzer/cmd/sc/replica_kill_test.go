package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"smartconfig/shared/systest"
)

var printedSigner = regexp.MustCompile(`sc1[a-z2-7]{52}`)

// The steps are those that make the machine's key, write the cursor, and put a piece in a directory.
func TestPushKilledAtAnyStepResumes(t *testing.T) {
	for name, before := range map[string]string{
		"first": "rm -rf far var/lib/smartconfig/replicas etc/smartconfig", "later": ":",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, "mkdir -p etc; echo web1 >etc/hostname")
			push := []string{"push", m.root + "/far", "--plaintext", "--json"}
			m.sc("snapshot")
			m.sc(push...)
			for step := 1; ; step++ {
				m.sh(before)
				if !killAtStep(t, m.changed(fmt.Sprint(step)).command(push...), step) {
					if step <= 6 {
						t.Errorf("a push took only %d steps", step-1)
					}
					return
				}
				// The next piece differs from the one that may have arrived.
				signer, home := printedSigner.FindString(m.changed("again").sc(push...)), t.TempDir()
				m.sc("--home", home, "pull", push[1], "--signer", signer)
				if got, want := m.sc("--home", home, "log", "-n0", "--json"), m.sc("log", "-n0", "--json"); got != want || strings.Contains(got, "sc-tmp") {
					t.Fatalf("killed at step %d, pulled:\n%s\nwant:\n%s", step, got, want)
				}
			}
		})
	}
}

func TestPullKilledAtAnyStepLeavesAllOrNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "mkdir -p etc/ssh; echo web1 >etc/hostname; echo old >etc/ssh/ssh_host_rsa_key")
	m.sc("snapshot")
	m.sc("tag", "start")
	m.sh("echo new >etc/ssh/ssh_host_rsa_key")
	m.sc("snapshot")
	signer := printedSigner.FindString(m.sc("push", m.root+"/far", "--plaintext"))
	for step, killed := 1, true; killed; step++ {
		home := t.TempDir()
		pull := []string{"--home", home, "pull", m.root + "/far", "--signer", signer}
		killed = killAtStep(t, m.command(pull...), step)
		again, _ := m.command(pull...).CombinedOutput() // which is refused if the first brought all
		if diff := m.sc("--home", home, "diff", "--at", "start", "--stat"); !strings.Contains(diff, "ssh_host_rsa_key") {
			t.Fatalf("killed at step %d, the key's change is not known:\n%s%s", step, again, diff)
		}
	}
}

func (m machine) changed(text string) machine {
	m.Helper()
	systest.Write(m, m.root+"/etc/motd", text)
	m.sc("snapshot")
	return m
}

// killAtStep kills a command just before its nth rename or write to a file, if it makes so many.
func killAtStep(t *testing.T, command *exec.Cmd, n int) (killed bool) {
	t.Helper()
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	command.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := command.Start(); os.IsPermission(err) {
		systest.Lacking(t, "ptrace")
	} else {
		systest.Must(t, err)
	}
	defer func() { _ = command.Process.Release() }()
	for pid, traced := command.Process.Pid, false; ; traced = true {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		if systest.Must(t, err); !status.Stopped() && thread == pid {
			if !status.Signaled() && status.ExitStatus() != 0 {
				t.Fatalf("%v: exit status %d", command, status.ExitStatus())
			}
			return status.Signaled() && n <= 0
		} else if !traced {
			systest.Must(t, unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL))
		}
		if status.Stopped() && startsStep(thread) {
			if n--; n == 0 {
				systest.Must(t, unix.Kill(pid, unix.SIGKILL))
			}
		}
		_ = unix.PtraceSyscall(thread, 0) // it may have ended; its only signals are the runtime's nudges
	}
}

func startsStep(thread int) bool {
	var call struct { // the kernel's ptrace_syscall_info
		op         uint8
		_          [23]byte
		number, fd uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if errno != 0 || call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	} else if call.number == unix.SYS_WRITE {
		path, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.fd))
		return strings.HasPrefix(path, "/") && path != os.DevNull
	}
	return call.number == unix.SYS_RENAMEAT
}
