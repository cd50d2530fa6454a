package child

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/hint"
	"smartconfig/shared/systest"
)

func TestRunReportsAnEndAsAShellWould(t *testing.T) {
	for script, want := range map[string]Status{
		"true":          Done,
		"exit 7":        7,
		"kill -KILL $$": 137,
		// The signal is sent to this test, which must outlive it and pass it on.
		"kill -TERM $PPID; exec sleep 60": 143,
		"kill -HUP $PPID; exec sleep 60":  129,
	} {
		got, err := Run(t.Context(), []string{"sh", "-c", script})
		if got != want || err != nil {
			t.Errorf("%s: got %d, %v, want %d", script, got, err, want)
		}
	}
}

func TestRunKillsAProgramWhenTheContextEnds(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan Status)
	go func() {
		status, _ := Run(ctx, []string{"sh", "-c", `touch "$0"; exec sleep 60`, started}) // A failure to start has its own status.
		ended <- status
	}()
	systest.Eventually(t, "the program runs", func() bool {
		_, err := os.Stat(started)
		return err == nil
	})
	cancel()
	if status := <-ended; status != 137 {
		t.Errorf("got %d", status)
	}
}

func TestFindTellsAShellLineFromAMissingProgram(t *testing.T) {
	systest.Must(t, Find("sh"))
	for name, want := range map[string]string{
		"no-such-program": "",
		"echo a >b":       "for a shell's line, write: -- sh -c 'echo a >b'",
	} {
		err := Find(name)
		advice, _ := hint.Of(err)
		if err == nil || advice.String() != want {
			t.Errorf("%s: got %v, with the hint %q", name, err, advice)
		}
	}
}

func TestACopyIsPrivateAndGoesWithTheEditorsLitter(t *testing.T) {
	t.Setenv("VISUAL", "sed -i.bak s/old/new/")
	t.Setenv("EDITOR", "false")
	private, err := NewCopy("/etc/it's $HOME.conf", []byte("old\n"))
	systest.Must(t, err)
	dir, name := filepath.Split(private.File)
	info, err := os.Stat(dir)
	systest.Must(t, err)
	if name != "it's $HOME.conf" || info.Mode().Perm() != 0o700 {
		t.Errorf("the copy is %s, in a directory of mode %v", private.File, info.Mode())
	}
	if content, err := private.Edit(); string(content) != "new\n" || err != nil {
		t.Errorf("got %q, %v", content, err)
	}
	private.Remove()
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after Remove: %v", err)
	}
}

func TestAnEditorThatFailsChangesNothing(t *testing.T) {
	t.Setenv("VISUAL", "")
	for editor, want := range map[string]string{"false": "exited with 1", "rm": "removed the private copy"} {
		t.Setenv("EDITOR", editor)
		private, err := NewCopy("/etc/motd", []byte("old\n"))
		systest.Must(t, err)
		t.Cleanup(private.Remove)
		content, err := private.Edit()
		if content != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", editor, content, err)
		}
	}
}
