// Package scratch lends a private directory for the length of one call.
//
// The directory is removed however the call ends, a signal included. One that a
// killed process left is removed by the next call, or by Sweep.
package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/durable"
	"smartconfig/shared/parallel"
)

const prefix = "sc-scratch-"

// ErrInterrupted says that a signal ended the work.
var ErrInterrupted = errors.New("interrupted; nothing was changed")

// With calls use with a new directory under $TMPDIR. Files that use leaves open
// stay readable, and take their space with them when the process ends. After
// ErrInterrupted, use may still be waiting for something, and the caller must exit.
func With(use func(dir string) error) error {
	return Guarded(func(ctx context.Context) error {
		Sweep()
		dir, err := create()
		if err != nil {
			return fmt.Errorf("make scratch space: %w", err)
		}
		defer dir.Close()
		var (
			user    parallel.Group
			failure error
		)
		done := make(chan struct{})
		user.GoThen(func() { failure = use(dir.Name()) }, func() { close(done) })
		select {
		case <-done:
		case <-ctx.Done():
			// Without its directory, use soon fails, unless it is stuck on the network.
			_ = os.RemoveAll(dir.Name())
			select {
			case <-done:
			case <-time.After(time.Second):
			}
			return os.RemoveAll(dir.Name())
		}
		removal := os.RemoveAll(dir.Name())
		user.Check()
		return cmp.Or(failure, removal)
	})
}

// Guarded calls work with a context that ends on any signal that would have
// ended the process, so that work can clear up.
func Guarded(work func(context.Context) error) error {
	fatal := []os.Signal{syscall.SIGHUP, syscall.SIGINT}
	fatal = append(slices.DeleteFunc(fatal, signal.Ignored), syscall.SIGTERM, syscall.SIGQUIT) // nohup is respected
	ctx, stop := signal.NotifyContext(context.Background(), fatal...)
	defer stop()
	err := work(ctx)
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

// create returns a new directory, locked for as long as it is open.
func create() (*os.File, error) {
	for {
		path, err := os.MkdirTemp("", prefix)
		if err != nil {
			return nil, err
		}
		// Until it is locked, another process may sweep it away.
		if dir, err := lock(path); !errors.Is(err, os.ErrNotExist) && !errors.Is(err, durable.ErrLocked) {
			return dir, err
		}
	}
}

// Draft returns a new private file in dir, for the caller to rename or remove. One
// that a killed process left is removed by the next Draft with that dir and prefix.
func Draft(dir, prefix string) (*os.File, error) {
	sweep(dir, prefix)
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	}
	_ = durable.TryLock(file, durable.Exclusive) // Where nothing can be locked, nothing is swept.
	return file, nil
}

// lock opens and locks something that belongs to this user.
func lock(path string) (*os.File, error) {
	held, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := lockOwn(held); err != nil {
		held.Close()
		return nil, err
	}
	return held, nil
}

// lockOwn looks at the file's name only once it has the lock, since its last holder may have removed it.
func lockOwn(file *os.File) error {
	if err := durable.TryLock(file, durable.Exclusive); err != nil {
		return err
	}
	var st unix.Stat_t
	if err := unix.Lstat(file.Name(), &st); err != nil {
		return &os.PathError{Op: "lstat", Path: file.Name(), Err: err}
	}
	if int(st.Uid) != os.Geteuid() {
		return &os.PathError{Op: "own", Path: file.Name(), Err: unix.EPERM}
	}
	return nil
}

// Sweep removes this user's directories that no process holds. What it cannot
// remove is tried again next time.
func Sweep() { sweep(os.TempDir(), prefix) }

func sweep(parent, prefix string) {
	names, _ := os.ReadDir(parent)
	for _, name := range names {
		if !strings.HasPrefix(name.Name(), prefix) {
			continue
		}
		held, err := lock(filepath.Join(parent, name.Name()))
		if err != nil {
			continue
		}
		_ = os.RemoveAll(held.Name())
		held.Close()
	}
}
