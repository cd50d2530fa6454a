package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"smartconfig/scripts/demo/scratch"
)

// A site is a directory that stands for one machine. Each tool gets its own, with its own copy of
// the input under etc, so that none gains or suffers by another's work.
type site struct {
	ctx context.Context
	dir string
}

func (b *bench) newSite(tree scratch.Tree) (site, error) {
	dir, err := os.MkdirTemp(b.dir, "site-")
	if err != nil {
		return site{}, err
	}
	return site{ctx: b.ctx, dir: dir}, tree.Write(dir)
}

func (b *bench) removeSites() error {
	return errors.Join(removeAll(b.dir), os.Mkdir(b.dir, 0o700))
}

// path returns where a path of the pretended machine really is.
func (s site) path(name string) string { return filepath.Join(s.dir, name) }

// command prepares a process that sees none of the user's settings: variables such as $SC_HOME and
// $GIT_DIR would send it to their real data.
func (s site) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "LANG=C.UTF-8"}
	return cmd
}

// edit appends a line to a regular file.
func (s site) edit(path string) error {
	file, err := os.OpenFile(s.path(path), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString("# edited\n")
	return errors.Join(err, file.Close())
}

// output runs cmd and returns its stdout. A failure names the command and quotes its stderr.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return stdout, fmt.Errorf("%s: %w: %.500s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout, nil
}

// execute is output for a command that is run only for its effect.
func execute(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}

// exitCode returns the code of the process whose failure err reports, or -1.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}
