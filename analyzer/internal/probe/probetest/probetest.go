// Package probetest makes a scratch root fit to run commands in, and shows that they left no trace.
package probetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// Install copies programs into a root's /bin, with the libraries that they load.
func Install(tb testing.TB, root string, programs ...string) {
	tb.Helper()
	systest.NeedRoot(tb)
	systest.NeedTools(tb, programs...)
	systest.Shell(tb, root, `
		mkdir -p bin
		for name in `+strings.Join(programs, " ")+`; do
			program=$(which "$name")
			cp "$program" bin/
			for library in $(ldd "$program" | grep -o '/[^ ]*'); do cp -n --parents "$library" .; done
		done`)
}

// Describe returns every name under a root, with its metadata, times and content's hash.
func Describe(tb testing.TB, root string) string {
	tb.Helper()
	return systest.Shell(tb, root, `find . -printf '%p %y %m %U:%G %i %T@ %C@ %l\n' | sort; find . -type f -exec sha256sum {} + | sort`)
}

// Running counts the processes on the whole machine that have a marker in their command line.
func Running(marker string) int {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline") // The pattern is well formed.
	count := 0
	for _, path := range lines {
		line, _ := os.ReadFile(path) // The process may have ended.
		if strings.Contains(string(line), marker) {
			count++
		}
	}
	return count
}
