package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/cli"
	"smartconfig/shared/systest"
)

func current(t *testing.T) program {
	t.Helper()
	sc, err := newProgram(cli.Model(), cli.EntryFields())
	systest.Must(t, err)
	return sc
}

// share returns a directory with the man pages and completions.
func share(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	systest.Must(t, writeShare(dir, current(t)))
	return dir
}

func TestReferenceIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../docs/commands.md")
	systest.Must(t, err)
	if string(committed) != markdown(reference(current(t))) {
		t.Error("docs/commands.md is stale; run: go generate ./analyzer/cmd/manual")
	}
}

func TestFieldWithoutAMeaningIsRefused(t *testing.T) {
	if _, err := newProgram(cli.Model(), []string{"id", "novel"}); err == nil || !strings.Contains(err.Error(), "novel") {
		t.Errorf("got %v, want an error that names the field", err)
	}
}

func TestManPagesShowEveryOptionAndExampleAsTyped(t *testing.T) {
	systest.NeedTools(t, "mandoc")
	dir := share(t)
	for _, c := range current(t).commands() {
		page := systest.Shell(t, dir, "mandoc -T ascii -O width=300 man/man8/sc-"+c.name+`.8 | sed 's/.\x08//g'`)
		wanted := []string{c.usage()}
		for _, o := range c.options {
			wanted = append(wanted, "--"+o.long)
		}
		for _, b := range parseHelp(c.detail) {
			if lines, ok := b.(example); ok {
				wanted = append(wanted, strings.Split(string(lines), "\n")...)
			}
		}
		for _, text := range wanted {
			if !strings.Contains(page, text) {
				t.Errorf("sc-%s(8) lacks %q:\n%s", c.name, text, page)
			}
		}
	}
}

func TestManPagesAreWellFormed(t *testing.T) {
	systest.NeedTools(t, "mandoc")
	pages, err := filepath.Glob(share(t) + "/man/man8/*.8")
	systest.Must(t, err)
	report, _ := exec.Command("mandoc", append([]string{"-T", "lint", "-W", "warning"}, pages...)...).CombinedOutput() // the report is judged instead
	for line := range strings.Lines(string(report)) {
		if !strings.Contains(line, "missing date") {
			t.Error(line)
		}
	}
}
