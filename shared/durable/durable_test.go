package durable

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/systest"
)

// faultyDisk is the real disk, but it lists its steps and fails one of them.
type faultyDisk struct {
	hostDisk
	failAt string
	fault  error
	steps  []string
}

func (d *faultyDisk) step(name string) error {
	d.steps = append(d.steps, name)
	if name == d.failAt {
		return d.fault
	}
	return nil
}

func (d *faultyDisk) Create(path string) (File, error) {
	if err := d.step("create"); err != nil {
		return nil, err
	}
	file, err := d.hostDisk.Create(path)
	return faultyFile{file, d, "sync file"}, err
}

func (d *faultyDisk) OpenDir(path string) (File, error) {
	dir, err := d.hostDisk.OpenDir(path)
	return faultyFile{dir, d, "sync directory"}, err
}

func (d *faultyDisk) Rename(from, to string) error {
	if err := d.step("rename"); err != nil {
		return err
	}
	return d.hostDisk.Rename(from, to)
}

type faultyFile struct {
	File
	disk     *faultyDisk
	syncStep string
}

func (f faultyFile) Write(data []byte) (int, error) {
	if err := f.disk.step("write"); err != nil {
		return 0, err
	}
	return f.File.Write(data)
}

func (f faultyFile) Sync() error { return f.disk.step(f.syncStep) }

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	systest.Must(t, os.WriteFile(path, []byte("old"), 0o644))
	return path
}

func expectContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q; %v", path, got, want, err)
	}
}

var writeSteps = []string{"create", "write", "sync file", "rename", "sync directory"}

func TestFileIsSyncedBeforeItsRenameAndItsDirectoryAfter(t *testing.T) {
	path := oldFile(t)
	disk := &faultyDisk{}
	systest.Must(t, WriteFileOn(disk, path, path+".new", []byte("new")))
	if !slices.Equal(disk.steps, writeSteps) {
		t.Errorf("the steps were %q", disk.steps)
	}
	expectContent(t, path, "new")
	info, err := os.Stat(path)
	systest.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestFailureAtAnyStepIsReportedAndLeavesOneWholeFile(t *testing.T) {
	for _, step := range writeSteps {
		path := oldFile(t)
		err := WriteFileOn(&faultyDisk{failAt: step, fault: unix.ENOSPC}, path, path+".new", []byte("new"))
		if !errors.Is(err, unix.ENOSPC) {
			t.Errorf("failing to %s gave %v", step, err)
		}
		if step == "sync directory" {
			expectContent(t, path, "new")
		} else {
			expectContent(t, path, "old")
		}
		if _, err := os.Lstat(path + ".new"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("failing to %s left the staged file: %v", step, err)
		}
	}
}

func TestOnlyADirectoryMayHaveNothingToSync(t *testing.T) {
	path := oldFile(t)
	if WriteFileOn(&faultyDisk{failAt: "sync file", fault: unix.EINVAL}, path, path+".new", nil) == nil {
		t.Error("a file that was not synced counts as written")
	}
	systest.Must(t, WriteFileOn(&faultyDisk{failAt: "sync directory", fault: unix.EINVAL}, path, path+".new", nil))
}

func TestLinkAtTheStagedNameIsNotFollowed(t *testing.T) {
	path, other := oldFile(t), oldFile(t)
	systest.Must(t, os.Symlink(other, path+".new"))
	if err := WriteFile(path, path+".new", []byte("new")); !errors.Is(err, unix.ELOOP) {
		t.Errorf("got %v", err)
	}
	expectContent(t, other, "old")
}

func TestInterruptedInstallLeavesThePathAlone(t *testing.T) {
	path := oldFile(t)
	staged, err := os.Create(path + ".new")
	systest.Must(t, err)
	defer staged.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := Install(ctx, staged, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectContent(t, path, "old")
	systest.Must(t, Install(t.Context(), staged, path))
	expectContent(t, path, "")
}

func TestLockIsRefusedWhileHeldAndGivenToAWaiterAfterwards(t *testing.T) {
	dir := t.TempDir()
	release, err := LockDir(dir, 0)
	systest.Must(t, err)
	if _, err := LockDir(dir, 5*time.Millisecond); !errors.Is(err, ErrLocked) {
		t.Fatalf("a second lock gave %v", err)
	}
	time.AfterFunc(5*time.Millisecond, release)
	second, err := LockDir(dir, time.Minute)
	systest.Must(t, err)
	second()
}

func TestReleaseEndsALockWhoseDescriptorIsShared(t *testing.T) {
	dir := t.TempDir()
	held, err := os.Open(dir)
	systest.Must(t, err)
	systest.Must(t, TryLock(held, Shared))
	inherited, err := unix.Dup(int(held.Fd()))
	systest.Must(t, err)
	defer unix.Close(inherited)
	Release(held)
	release, err := LockDir(dir, 0)
	systest.Must(t, err)
	release()
}
