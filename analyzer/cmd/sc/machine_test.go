package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

// machine is a scratch root, worked on through the binaries.
type machine struct {
	*testing.T
	root string
}

func newMachine(t *testing.T, script string) machine {
	t.Helper()
	m := machine{t, systest.Root(t, nil)}
	m.sh(script)
	return m
}

func (m machine) sh(script string) string {
	m.Helper()
	return systest.Shell(m, m.root, script)
}

func (m machine) command(args ...string) *exec.Cmd {
	return exec.Command("sc", append([]string{"--root", m.root}, args...)...)
}

// sc must succeed, and returns stdout.
func (m machine) sc(args ...string) string {
	m.Helper()
	var stderr bytes.Buffer
	command := m.command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		m.Fatalf("sc %q: %v\n%s", args, err, &stderr)
	}
	return string(output)
}

type loggedEntry struct {
	ID                 json.Number
	Path, What, Origin string
	Set, Message, Kind string
	PathBase64         []byte `json:"path_base64"`
}

// log returns entries, newest first.
func (m machine) log(args ...string) (entries []loggedEntry) {
	m.Helper()
	for line := range strings.Lines(m.sc(append([]string{"log", "--json", "-n", "0"}, args...)...)) {
		var e loggedEntry
		systest.Must(m, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

// recorder is a running scd-recorder.
type recorder struct {
	machine
	process *exec.Cmd
	journal string
}

func (m machine) startRecorder() recorder {
	m.Helper()
	r := recorder{m, exec.Command("scd-recorder", "--root", m.root), filepath.Join(m.TempDir(), "journal")}
	journal, err := os.Create(r.journal)
	systest.Must(m, err)
	defer journal.Close()
	r.process.Stderr = journal
	systest.Must(m, r.process.Start())
	m.Cleanup(func() { r.end(syscall.SIGKILL) })
	return r
}

func (r recorder) said(text string) bool {
	journal, _ := os.ReadFile(r.journal)
	return bytes.Contains(journal, []byte(text))
}

func (r recorder) await(text string) recorder {
	r.Helper()
	systest.Eventually(r, "the recorder says "+text, func() bool { return r.said(text) })
	return r
}

func (r recorder) end(signal syscall.Signal) {
	_ = r.process.Process.Signal(signal) // it may have ended already
	_ = r.process.Wait()
}
