package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"smartconfig/scripts/demo/scratch"
)

func say(format string, args ...any) { fmt.Printf("\n# "+format+"\n", args...) }

func prompt(line string) { fmt.Println("$", line) }

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// A shell runs command lines with $root set to the scratch copy.
type shell struct {
	root string
}

// run shows a command line and hands that same text to sh, so that what is shown is what ran.
func (sh shell) run(ctx context.Context, line string) error {
	prompt(line)
	cmd := exec.CommandContext(ctx, "sh", "-uc", line)
	cmd.Env = append(scratch.Environ(), "root="+sh.root, "PAGER=cat")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", line, err)
	}
	return nil
}

// awaitEntry returns path's newest entry, once that is later than the entry numbered after.
func (sh shell) awaitEntry(ctx context.Context, path string, after int) (scratch.Entry, error) {
	var entries []scratch.Entry
	err := scratch.Poll(ctx, func() (bool, error) {
		cmd := exec.CommandContext(ctx, scBinary, "--root", sh.root, "log", "--json", "-n", "1", path)
		cmd.Env = scratch.Environ()
		cmd.Stderr = os.Stderr
		output, err := cmd.Output()
		if err != nil {
			return false, fmt.Errorf("sc log: %w", err)
		}
		entries, err = scratch.ParseLog(output)
		return len(entries) > 0 && entries[0].ID > after, err
	})
	if err != nil {
		return scratch.Entry{}, fmt.Errorf("await an entry for %s: %w", path, err)
	}
	return entries[0], nil
}
