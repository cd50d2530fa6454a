package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"smartconfig/analyzer/internal/hint"
)

// Copy is a file's content in a directory that only we can enter. It has the
// file's own name, from which editors tell the syntax.
type Copy struct{ File string }

// NewCopy writes a private copy for an editor to work on.
func NewCopy(path string, content []byte) (Copy, error) {
	var firstErr error
	// In an emergency shell, /tmp may be on the read-only root.
	for _, parent := range []string{os.TempDir(), "/run", "/dev/shm", "/dev"} {
		private, err := newCopyIn(parent, path, content)
		if err == nil {
			return private, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return Copy{}, fmt.Errorf("make a private copy: %w", firstErr)
}

func newCopyIn(parent, path string, content []byte) (Copy, error) {
	dir, err := os.MkdirTemp(parent, "sc-edit-")
	if err != nil {
		return Copy{}, err
	}
	private := Copy{filepath.Join(dir, filepath.Base(path))}
	if err := os.WriteFile(private.File, content, 0o600); err != nil {
		private.Remove()
		return Copy{}, err
	}
	return private, nil
}

// Remove deletes the copy, and whatever an editor has left beside it.
func (c Copy) Remove() { os.RemoveAll(filepath.Dir(c.File)) }

// Edit runs the person's editor, and returns what it left.
func (c Copy) Edit() ([]byte, error) {
	editor := findEditor()
	if editor == "" {
		return nil, hint.With(errors.New("no editor is installed"), hint.Text("name one in $EDITOR"))
	}
	status, err := Run(context.Background(), []string{"/bin/sh", "-c", editor + ` "$1"`, "sh", c.File})
	if err != nil {
		return nil, fmt.Errorf("start the editor: %w", err)
	}
	if status != Done {
		return nil, fmt.Errorf("the editor exited with %d, so nothing was changed", int(status))
	}
	content, err := os.ReadFile(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the editor removed the private copy, so nothing was changed")
	}
	return content, err
}

func findEditor() string {
	if chosen := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")); chosen != "" {
		return chosen
	}
	for _, usual := range []string{"editor", "nano", "vi"} {
		if _, err := exec.LookPath(usual); err == nil {
			return usual
		}
	}
	return ""
}
