// Manual writes the command reference, the man pages and the shell completions,
// all from the model that sc parses its arguments with. It is not shipped.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"smartconfig/analyzer/internal/cli"
)

//go:generate go run . -reference ../../../docs/commands.md

func main() {
	log.SetFlags(0)
	log.SetPrefix("manual: ")
	referenceFile := flag.String("reference", "", "write the command reference to `FILE`")
	shareDir := flag.String("share", "", "write man pages and completions under `DIR`, laid out as /usr/share")
	flag.Parse()
	if flag.NFlag() == 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	sc := newProgram(cli.Model())
	var err error
	if *referenceFile != "" {
		err = write(*referenceFile, markdown(reference(sc)))
	}
	if err == nil && *shareDir != "" {
		err = writeShare(*shareDir, sc)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Debian has a spreadsheet called sc, so the completions keep clear of the plain
// names where the shell has another way to find them.
const (
	bashFile = "bash-completion/completions/sc.bash"
	zshFile  = "zsh/site-functions/_smartconfig"
	fishFile = "fish/vendor_completions.d/sc.fish"
)

func writeShare(dir string, sc program) error {
	files := map[string]string{bashFile: bash(sc), zshFile: zsh(sc), fishFile: fish(sc)}
	for _, page := range manPages(sc) {
		files[fmt.Sprintf("man/man8/%s.8", page.name)] = roff(page)
	}
	for name, text := range files {
		if err := write(filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	return nil
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
