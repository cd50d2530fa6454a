package render

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"smartconfig/analyzer/internal/action"
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
)

// consoleOf returns the console of "sc --root '/my disk' COMMAND 7", for a command with some flags.
func consoleOf(command string, flags ...string) *Console {
	return NewConsole(term.Plain(io.Discard), Invocation{
		Place: app.Place{Root: "/my disk"}, Name: command, Args: []string{"--root", "/my disk", command, "7"}, Flags: flags,
	})
}

func TestAnErrorGetsTheHintThatSuitsItsCauseAndItsCommand(t *testing.T) {
	const sc = "sc --root '/my disk' "
	for _, c := range []struct {
		console *Console
		err     error
		want    string
	}{
		{consoleOf("undo"), errors.New("unforeseen"), ""},
		{consoleOf("undo"), hint.Usage("wrong"), "sc undo --help"},
		{consoleOf(""), hint.Usage("wrong"), "sc --help"},
		{consoleOf("undo"), fmt.Errorf("look up 7: %w", store.ErrNoEntry), sc + "log"},
		{consoleOf("undo"), hint.With(store.ErrNoEntry, hint.Run("tag")), sc + "tag"},
		{consoleOf("undo"), diagnose.ErrWouldBlock, sc + "undo 7 --force"},
		{consoleOf("undo"), store.ErrDamaged, sc + "fsck --repair"},
		{consoleOf("fsck"), store.ErrDamaged, ""},
		{consoleOf("undo", "force"), restore.Leftover{Path: "/etc/a", Reason: restore.Special}, sc + "undo 7 --force"},
		{consoleOf("undo"), restore.Leftover{Path: "/etc/$a/b", Reason: restore.NoDirectory}, sc + "log '/etc/$a'"},
		{consoleOf("abort"), restore.Leftover{Path: "/etc/a", Reason: restore.Special}, ""},
	} {
		if got := c.console.Advice(c.err); got != c.want {
			t.Errorf("%s, after %q: got %q, want %q", c.console.Name, c.err, got, c.want)
		}
	}
}

func TestAHintNamesTheMachineAndStoreOnlyIfItMust(t *testing.T) {
	for _, c := range []struct {
		place        app.Place
		scHome, want string
	}{
		{app.Place{Root: "/"}, "", "sc fsck --repair"},
		{app.Place{Root: "/", Home: machine.DefaultHome}, "", "sc fsck --repair"},
		{app.Place{Root: "/", Home: machine.DefaultHome}, "/other", "sc --home /var/lib/smartconfig fsck --repair"},
		{app.Place{Root: "/mnt", Home: machine.DefaultHome}, "", "sc --root /mnt --home /var/lib/smartconfig fsck --repair"},
		{app.Place{Root: "/", Home: "/other"}, "/other", "sc --home /other fsck --repair"},
	} {
		t.Setenv("SC_HOME", c.scHome)
		console := NewConsole(term.Plain(io.Discard), Invocation{Place: c.place})
		if got := console.Action(action.Repair{}); got != c.want {
			t.Errorf("%+v with SC_HOME=%s: got %q, want %q", c.place, c.scHome, got, c.want)
		}
	}
}

func TestAFailedEditIsResumedFromItsCopyWithTheSameKindOfOutput(t *testing.T) {
	console := consoleOf("edit")
	console.Scripted = true
	err := &app.KeptCopyError{Err: diagnose.ErrWouldBlock, Resume: action.Edit{Path: "/etc/fstab", From: "/tmp/copy"}}
	const want = "sc --root '/my disk' edit --from /tmp/copy /etc/fstab --json --force"
	if got := console.Advice(err); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
