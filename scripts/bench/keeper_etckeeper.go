package main

import (
	"os/exec"
	"path/filepath"
)

// etckeeper drives an unpacked copy of Debian's package.
type etckeeper struct {
	site    site
	program string // at the top of the unpacked files
}

// command sets both of etckeeper's directories, which would otherwise be the machine's own. The
// environment carries them to the etckeeper that git's hook starts, too.
func (k etckeeper) command(args ...string) *exec.Cmd {
	cmd := k.site.command(k.program, args...)
	cmd.Env = append(cmd.Env, ignoreSystemGitConfig,
		"ETCKEEPER_DIR="+k.site.path("/etc"),
		"ETCKEEPER_CONF_DIR="+filepath.Join(filepath.Dir(k.program), "etc/etckeeper"))
	return cmd
}

func (k etckeeper) git(args ...string) *exec.Cmd {
	return k.command(append([]string{"vcs"}, args...)...)
}

func (k etckeeper) storeDir() string { return k.site.path("/etc/.git") }

func (k etckeeper) reset() error {
	for _, name := range []string{"/etc/.git", "/etc/.gitignore", "/etc/.etckeeper"} {
		if err := removeAll(k.site.path(name)); err != nil {
			return err
		}
	}
	return configureGit(k.site)
}

// snapshot includes init, because that is where etckeeper adds the files.
func (k etckeeper) snapshot() error {
	if err := execute(k.command("init")); err != nil {
		return err
	}
	return execute(k.command("commit", "first"))
}

// recorded includes what etckeeper's own ignore list leaves out, which is no failure of it.
func (k etckeeper) recorded() ([]string, error) {
	committed, err := committedPaths(k.git)
	if err != nil {
		return nil, err
	}
	ignored, err := listedPaths(k.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard"))
	return append(committed, ignored...), err
}

func (k etckeeper) record(string) error { return execute(k.command("commit", "edit")) }

func (k etckeeper) newestContent(path string) ([]byte, error) { return committedContent(k.git, path) }
