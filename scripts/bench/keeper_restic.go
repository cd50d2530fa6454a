package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

// restic drives a local restic repository.
type restic struct {
	site    site
	program string
}

func (k restic) command(args ...string) *exec.Cmd {
	cmd := k.site.command(k.program, append([]string{"--quiet", "--no-cache"}, args...)...)
	cmd.Env = append(cmd.Env, "RESTIC_REPOSITORY="+k.storeDir(), "RESTIC_PASSWORD=bench")
	return cmd
}

func (k restic) storeDir() string { return k.site.path("repository") }

// reset copies an empty repository, since making one spends seconds on calibrating the key.
func (k restic) reset() error {
	empty := k.site.path("empty-repository")
	if _, err := os.Stat(empty); errors.Is(err, fs.ErrNotExist) {
		if err := execute(k.command("init", "--repo", empty)); err != nil {
			return err
		}
	}
	if err := removeAll(k.storeDir()); err != nil {
		return err
	}
	return os.CopyFS(k.storeDir(), os.DirFS(empty))
}

// snapshot names etc relative to the site, so that the snapshot calls it /etc.
func (k restic) snapshot() error { return execute(k.command("backup", "etc")) }

func (k restic) recorded() ([]string, error) {
	out, err := output(k.command("ls", "latest"))
	return strings.Split(string(out), "\n"), err
}

// mark has nothing to do: "latest" already names the snapshot.
func (k restic) mark() error { return nil }

func (k restic) restore() error {
	return execute(k.command("restore", "latest", "--target", k.site.dir))
}
