package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// scratchCopy is a file's content in a directory that only we can enter. It has
// the file's own name, from which editors tell the syntax.
type scratchCopy struct{ file string }

func newScratchCopy(path string, content []byte) (scratchCopy, error) {
	var failure error
	// In an emergency shell, /tmp may be on the read-only root.
	for _, parent := range []string{os.TempDir(), "/run", "/dev/shm", "/dev"} {
		dir, err := os.MkdirTemp(parent, "sc-edit-")
		if err == nil {
			scratch := scratchCopy{filepath.Join(dir, filepath.Base(path))}
			if err = os.WriteFile(scratch.file, content, 0o600); err == nil {
				return scratch, nil
			}
			scratch.remove()
		}
		failure = cmp.Or(failure, err)
	}
	return scratchCopy{}, fmt.Errorf("make a private copy: %w", failure)
}

func (c scratchCopy) remove() { os.RemoveAll(filepath.Dir(c.file)) }

// edit runs the person's editor, and returns what it left.
func (c scratchCopy) edit() ([]byte, error) {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	for _, usual := range []string{"editor", "nano", "vi"} {
		if _, err := exec.LookPath(usual); editor == "" && err == nil {
			editor = usual
		}
	}
	if editor == "" {
		return nil, hinted{errors.New("no editor is installed"), "name one in $EDITOR"}
	}
	status, err := runToEnd([]string{"/bin/sh", "-c", editor + ` "$1"`, "sh", c.file})
	if err != nil {
		return nil, err
	} else if status != 0 {
		return nil, fmt.Errorf("the editor exited with %d, so nothing was changed", int(status))
	}
	content, err := os.ReadFile(c.file)
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("the editor removed the private copy, so nothing was changed")
	}
	return content, err
}
