package main

import (
	"strings"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

func TestSuspendedRecorderIsNotOK(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "mkdir -p etc; echo one >etc/motd")
	r := m.startRecorder().await("baseline:")
	metricsHave := func(want string) func() bool {
		return func() bool { return strings.Contains(m.sc("status", "--prometheus"), want) }
	}
	systest.Eventually(t, "status is ok", metricsHave("smartconfig_ok 1\n"))
	systest.Must(t, r.process.Process.Signal(syscall.SIGSTOP))
	systest.Eventually(t, "status sees that it is stopped", metricsHave(`smartconfig_notices{kind="suspended"} 1`))
	if !metricsHave("smartconfig_ok 0\n")() {
		t.Error("status is ok while nothing is recorded")
	}
	systest.Must(t, r.process.Process.Signal(syscall.SIGCONT))
	systest.Eventually(t, "status is ok again", metricsHave("smartconfig_ok 1\n"))
}
