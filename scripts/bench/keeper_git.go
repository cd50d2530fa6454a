package main

import (
	"os"
	"os/exec"
	"strings"
)

// git drives a repository kept beside the site's /etc, so that it outlives rm -rf.
type git struct {
	site    site
	program string
}

// configureGit gives a site an author, and turns off the upkeep that git would otherwise start in
// the background during someone else's run.
func configureGit(s site) error {
	return os.WriteFile(s.path(".gitconfig"), []byte(`[user]
	name = bench
	email = bench@example.invalid
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
`), 0o600)
}

const ignoreSystemGitConfig = "GIT_CONFIG_NOSYSTEM=1"

func (k git) command(args ...string) *exec.Cmd {
	cmd := k.site.command(k.program, args...)
	cmd.Dir = k.site.path("/etc")
	cmd.Env = append(cmd.Env, ignoreSystemGitConfig, "GIT_DIR="+k.storeDir(), "GIT_WORK_TREE="+cmd.Dir)
	return cmd
}

func (k git) storeDir() string { return k.site.path("repository") }

func (k git) reset() error {
	if err := removeAll(k.storeDir()); err != nil {
		return err
	}
	if err := configureGit(k.site); err != nil {
		return err
	}
	return execute(k.command("init", "-q"))
}

func (k git) snapshot() error {
	if err := execute(k.command("add", "-A")); err != nil {
		return err
	}
	return execute(k.command("commit", "-qm", "first"))
}

func (k git) recorded() ([]string, error) { return committedPaths(k.command) }

func (k git) differs() (bool, error) {
	out, err := output(k.command("status", "--porcelain"))
	return len(out) > 0, err
}

func (k git) record(string) error { return execute(k.command("commit", "-qam", "edit")) }

func (k git) newestContent(path string) ([]byte, error) { return committedContent(k.command, path) }

func (k git) mark() error { return execute(k.command("tag", "whole")) }

func (k git) restore() error { return execute(k.command("checkout", "-q", "whole", "--", ".")) }

// A gitCommand prepares a git process for some repository of /etc.
type gitCommand func(args ...string) *exec.Cmd

func committedPaths(command gitCommand) ([]string, error) {
	return listedPaths(command("ls-tree", "-rz", "--name-only", "HEAD"))
}

// listedPaths runs a git command that prints names below /etc, each ended by a NUL.
func listedPaths(cmd *exec.Cmd) ([]string, error) {
	out, err := output(cmd)
	var paths []string
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		paths = append(paths, "/etc/"+name)
	}
	return paths, err
}

func committedContent(command gitCommand, path string) ([]byte, error) {
	return output(command("cat-file", "blob", "HEAD:"+belowEtc(path)))
}
