package scratch_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"smartconfig/analyzer/internal/scratch"
	"smartconfig/shared/systest"
)

func expectLeft(t *testing.T, want int) {
	t.Helper()
	if left, _ := os.ReadDir(os.TempDir()); len(left) != want {
		t.Errorf("left %v, want %d", left, want)
	}
}

func TestItIsPrivateAndGoesHoweverTheCallEnds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for name, end := range map[string]struct {
		do   func(dir string) error
		want error
	}{
		"success": {func(string) error { return nil }, nil},
		"failure": {func(string) error { return io.EOF }, io.EOF},
		"signal": {func(dir string) error {
			err := syscall.Kill(os.Getpid(), syscall.SIGTERM)
			systest.Must(t, err)
			systest.Eventually(t, "the directory is taken away", func() bool {
				err = os.WriteFile(filepath.Join(dir, "busy"), nil, 0o600)
				return err != nil
			})
			return err
		}, scratch.ErrInterrupted},
	} {
		err := scratch.With(func(dir string) error {
			if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("%s: %v, %v", name, info, err)
			}
			return errors.Join(os.WriteFile(filepath.Join(dir, "file"), nil, 0o600), end.do(dir))
		})
		if !errors.Is(err, end.want) {
			t.Errorf("%s: got %v", name, err)
		}
		expectLeft(t, 0)
	}
}

func TestSweepTakesOnlyWhatWasAbandoned(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	systest.Must(t, scratch.With(func(string) error {
		systest.Shell(t, os.TempDir(), "mkdir -p sc-scratch-1/home other; touch other/file; ln -s other sc-scratch-2")
		scratch.Sweep()
		expectLeft(t, 3) // its own, the other directory and the link
		_, err := os.Stat(filepath.Join(os.TempDir(), "other/file"))
		return err
	}))
}

func TestADraftOutlivesOthersOnlyWhileItIsOpen(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	draft := func() *os.File {
		file, err := scratch.Draft(os.TempDir(), ".draft-")
		systest.Must(t, err)
		return file
	}
	defer draft().Close()
	draft().Close()
	expectLeft(t, 2)
	defer draft().Close()
	expectLeft(t, 2)
}
