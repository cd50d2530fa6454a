package main

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// aide drives AIDE, which records hashes and metadata but no content.
type aide struct {
	site    site
	program string
}

// One hash and the metadata that an entry holds, rather than Debian's slower list of every hash.
const aideConfig = `database_in=file:%[1]s
database_out=file:%[1]s
report_url=stdout
root_prefix=%[2]s
/etc ftype+p+u+g+s+l+sha256+acl+xattrs
`

func (k aide) command(action string) *exec.Cmd {
	return k.site.command(k.program, "--config", k.site.path("aide.conf"), action)
}

func (k aide) storeDir() string { return k.site.path("database") }

func (k aide) database() string { return filepath.Join(k.storeDir(), "aide.db") }

func (k aide) reset() error {
	if err := removeAll(k.storeDir()); err != nil {
		return err
	}
	if err := os.Mkdir(k.storeDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(k.site.path("aide.conf"), fmt.Appendf(nil, aideConfig, k.database(), k.site.dir), 0o600)
}

func (k aide) snapshot() error { return execute(k.command("--init")) }

// recorded reads the database, in which a file's line starts with its percent-encoded path.
func (k aide) recorded() ([]string, error) {
	database, err := os.ReadFile(k.database())
	if err != nil {
		return nil, err
	}
	var paths []string
	for line := range strings.Lines(string(database)) {
		if encoded, _, _ := strings.Cut(line, " "); strings.HasPrefix(encoded, "/") {
			path, err := url.PathUnescape(encoded)
			if err != nil {
				return nil, fmt.Errorf("parse AIDE's database: %w", err)
			}
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func (k aide) differs() (bool, error) {
	err := execute(k.command("--check"))
	// The three low bits stand for added, removed and changed files.
	if code := exitCode(err); code >= 1 && code <= 7 {
		return true, nil
	}
	return false, err
}
