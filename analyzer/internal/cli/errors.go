package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/printable"
	"smartconfig/shared/reserve"
	"smartconfig/shared/store"
)

// exitStatus ends sc with a code and no message.
type exitStatus int //nolint:errname // it is an outcome, not a failure

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// hinted is an error with the command to try.
type hinted struct {
	error
	hint string
}

func (e hinted) Unwrap() error { return e.error }

func (s *session) usage(format string, args ...any) error {
	return hinted{usageError{fmt.Errorf(format, args...)}, strings.TrimSpace("sc "+s.name) + " --help"}
}

// finish flushes the output, reports err, and returns the exit code. It is the
// one place where an error is printed.
func (s *session) finish(err error) int {
	if closeErr := s.out.close(); err == nil {
		err = closeErr
	}
	if s.machine != nil {
		defer s.machine.Close()
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err == nil || errors.Is(err, unix.EPIPE) {
		if s.problems {
			return exitProblems
		}
		return exitDone
	}
	s.remark("sc: %v", err)
	if hint := s.hint(err); hint != "" {
		s.remark("hint: %s", hint)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

func (s *session) hint(err error) string {
	if with, ok := errors.AsType[hinted](err); ok {
		return with.hint
	}
	if hint := s.trialHint(err); hint != "" {
		return hint
	}
	if blocked, ok := errors.AsType[*restore.ReadOnlyError](err); ok {
		return s.remountHint(blocked)
	}
	if errors.Is(err, restore.ErrStuck) && os.Geteuid() == 0 {
		return "mend that and try again, or else: " + s.command("recover", "--abandon")
	}
	if _, ok := errors.AsType[*restore.FlagError](err); ok {
		return s.again("--force") + "  # lifts the flag meanwhile"
	}
	if left, ok := errors.AsType[restore.Leftover](err); ok {
		return s.leftoverHint(left)
	}
	restoring := s.name == "restore" || s.name == "undo"
	switch {
	case errors.Is(err, fs.ErrPermission) && os.Geteuid() != 0:
		return s.withSudo()
	case errors.Is(err, store.ErrDamaged) && s.name != "fsck":
		return s.command("fsck", "--repair")
	case errors.Is(err, store.ErrOvertaken):
		return "run it again"
	case errors.Is(err, restore.ErrUnfinished), errors.Is(err, upkeep.ErrInterrupted):
		return s.command("recover")
	case errors.Is(err, restore.ErrOtherSystem) && s.name == "try":
		return "name the paths that the trial is about"
	case errors.Is(err, restore.ErrOtherSystem), errors.Is(err, diagnose.ErrWouldBlock):
		return s.again("--force")
	case restoring && (errors.Is(err, store.ErrNoSpace) || errors.Is(err, store.ErrBusy) || errors.Is(err, unix.EROFS)) && !slices.Contains(s.args, "--no-record"):
		return s.again("--no-record") + "  # restores without writing to the store"
	case errors.Is(err, reserve.ErrNoInodes):
		return "delete some files, then try again; to see where inodes ran out: df -i"
	case errors.Is(err, unix.ENOSPC) || errors.Is(err, store.ErrNoSpace):
		return "free some space, then try again: " + printable.Command("df", "-h", s.machine.Home.Dir)
	case errors.Is(err, store.ErrNoStore) && !s.machine.Root.Live():
		return "mount its /var, or name the store with --home; to begin one: " + s.command("snapshot")
	case errors.Is(err, store.ErrNoStore):
		return "start scd-recorder, or record now with: " + s.command("snapshot")
	case errors.Is(err, store.ErrNoEntry), errors.Is(err, history.ErrNoSet), errors.Is(err, history.ErrBeforeHistory):
		return s.command("log")
	case errors.Is(err, boots.ErrNoGood):
		return s.command("status") + "  # finds the cause without one"
	case errors.Is(err, history.ErrUnknownPoint):
		return `write a time as "2027-01-01 14:30" or "2h"; ` + s.command("tag") + " lists the tags"
	}
	return ""
}

// withSudo repeats $SC_HOME as a flag, since sudo drops the environment.
func (s *session) withSudo() string {
	words := []string{"sudo", "sc"}
	if s.Home != "" && s.Home == os.Getenv("SC_HOME") {
		words = append(words, "--home", s.Home)
	}
	return printable.Command(append(words, s.args...)...)
}

func (s *session) remountHint(blocked *restore.ReadOnlyError) string {
	commands := make([]string, len(blocked.Mounts))
	for i, mount := range blocked.Mounts {
		commands[i] = printable.Command(mount.Command()...)
	}
	hint := strings.Join(commands, " && ")
	if s.name == "restore" || s.name == "undo" || s.name == "edit" || s.name == "recover" {
		hint += "  # or add --remount"
	}
	return hint
}

func (s *session) leftoverHint(left restore.Leftover) string {
	switch left.Reason {
	case restore.ChangedSince:
		return s.again("--force") + "  # undoes the later change too"
	case restore.Special:
		if s.name != "try" {
			return s.again("--force")
		}
	case restore.TooLarge, restore.Protected:
		if s.name == "edit" {
			return s.command("log", left.Path) + "  # a stored version can be put back"
		}
		host := s.machine.Root.HostPath(left.Path)
		return printable.Command("mv", "-i", host, host+".bak") + "  # if it is to go; then try again"
	case restore.Damaged:
		return s.command("fsck", "--repair")
	case restore.Unproven, restore.NotKept:
		return s.command("log", left.Path)
	case restore.NoDirectory:
		return s.command("log", left.Path[:max(strings.LastIndexByte(left.Path, '/'), 1)])
	case restore.NeverStored:
		if info, _ := s.machine.Root.Stat(left.Path); info.Exists() && !slices.Contains(s.args, "--metadata-only") {
			return s.again("--metadata-only") + "  # repairs its mode and owner"
		}
	}
	return s.onMachine(left.Remedy())
}
