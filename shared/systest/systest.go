// Package systest gives tests real things to work on: scratch roots, tools,
// filesystems and the built binaries. Where the machine lacks one the test is
// skipped, except in CI, where it fails.
package systest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Lacking ends a test that the machine cannot run.
func Lacking(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("CI must provide %s", what)
	}
	tb.Skipf("needs %s", what)
}

// NeedRoot ends the test unless it runs as root.
func NeedRoot(tb testing.TB) {
	tb.Helper()
	if os.Geteuid() != 0 {
		Lacking(tb, "root")
	}
}

// NeedTools ends the test unless each program is installed.
func NeedTools(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lacking(tb, program)
		}
	}
}

// Shell runs a script in dir, stopping at its first failure, and returns its output.
func Shell(tb testing.TB, dir, script string) string {
	tb.Helper()
	command := exec.Command("sh", "-ec", "umask 022\n"+script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// Root returns a scratch root with an /etc and the given files, by path.
func Root(tb testing.TB, files map[string]string) string {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	Must(tb, err)
	Must(tb, os.Mkdir(filepath.Join(root, "etc"), 0o755))
	for path, content := range files {
		Write(tb, filepath.Join(root, path), content)
	}
	return root
}

// Write makes a file, and its directories, as a plain program would.
func Write(tb testing.TB, path, content string) {
	tb.Helper()
	Must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(tb, os.WriteFile(path, []byte(content), 0o644))
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually waits for a condition. The wait is long enough for a loaded machine.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Build compiles the module's main packages, such as "analyzer/cmd/sc", into
// dir, as they are shipped. It is meant for TestMain.
func Build(dir string, packages ...string) error {
	command := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir+"/")
	for _, name := range packages {
		command.Args = append(command.Args, "smartconfig/"+strings.TrimPrefix(name, "./"))
	}
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("build %s: %w", strings.Join(packages, " "), err)
	}
	return nil
}
