// Demo shows the real binaries recording, diffing and restoring a scratch copy of this machine's
// /etc, and leaves the copy behind to play with. Run it with "make demo".
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"smartconfig/scripts/demo/scratch"
)

// Relative to the top of the checkout, so that the commands shown can be pasted there.
const (
	scBinary       = "bin/sc"
	recorderBinary = "bin/scd-recorder"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	etc, err := scratch.ReadTree("/", "/etc")
	if err != nil {
		return fmt.Errorf("read /etc: %w", err)
	}
	victim, err := chooseVictim(etc)
	if err != nil {
		return err
	}
	// Mode 0700, which matters: run as root, the copy holds the machine's secrets.
	root, err := os.MkdirTemp("", "smartconfig-demo-")
	if err != nil {
		return err
	}
	if err := etc.Write(root); err != nil {
		return errors.Join(fmt.Errorf("copy /etc: %w", err), os.RemoveAll(root))
	}
	say("Copied the %d files and links you can read in /etc. The real one is never written.", len(etc))
	prompt("root=" + quote(root))

	if err := breakAndRestore(ctx, shell{root: root}, victim); err != nil {
		return errors.Join(err, os.RemoveAll(root))
	}
	fmt.Printf(farewell, quote(root), recorderBinary, victim.Path, scBinary)
	return nil
}

const farewell = `
The copy and its history are still there. To carry on with them:

    root=%[1]s
    %[2]s --root "$root" &
    echo '# an experiment' >> "$root"%[3]s
    %[4]s --root "$root" log -n 5

When you are done, stop that recorder and remove the copy:

    kill $!
    rm -rf %[1]s
`

// chooseVictim picks a familiar file to break. It is never a link, which could lead out of the copy.
func chooseVictim(etc scratch.Tree) (scratch.File, error) {
	candidates := []string{"/etc/hosts", "/etc/fstab", "/etc/nsswitch.conf", "/etc/group"}
	for _, path := range candidates {
		i := slices.IndexFunc(etc, func(f scratch.File) bool { return f.Path == path })
		if i >= 0 && !etc[i].IsLink() && len(etc[i].Content) > 0 {
			return etc[i], nil
		}
	}
	return scratch.File{}, fmt.Errorf("nothing to break: none of %v is a readable file", candidates)
}

func breakAndRestore(ctx context.Context, sh shell, victim scratch.File) (err error) {
	say("Start the recorder. It records everything once, then each change as it happens.")
	prompt(recorderBinary + ` --root "$root" &`)
	recorder, err := scratch.StartRecorder(ctx, recorderBinary, sh.root)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, recorder.Stop()) }()
	fmt.Println(recorder.Baseline.Text)

	good, err := sh.awaitEntry(ctx, victim.Path, 0)
	if err != nil {
		return err
	}
	say("Break a file: > where >> was meant. Nobody tells the recorder.")
	if err := sh.run(ctx, `echo '192.0.2.7 build-server' > "$root"`+victim.Path); err != nil {
		return err
	}
	broken, err := sh.awaitEntry(ctx, victim.Path, good.ID)
	if err != nil {
		return err
	}

	for _, step := range []struct{ caption, args string }{
		{"What has happened to it?", "log " + victim.Path},
		{"What did that change do?", fmt.Sprint("show ", broken.ID)},
		{"How does the disk differ from the version that worked?", fmt.Sprint("diff ", good.ID)},
		{"Put that version back.", fmt.Sprint("restore ", good.ID)},
		{"The restore is history too, so it can be taken back.", "log " + victim.Path},
	} {
		say("%s", step.caption)
		if err := sh.run(ctx, scBinary+` --root "$root" `+step.args); err != nil {
			return err
		}
	}

	restored, err := os.ReadFile(filepath.Join(sh.root, victim.Path))
	if err != nil {
		return err
	}
	if !bytes.Equal(restored, victim.Content) {
		return fmt.Errorf("%s differs from the original after the restore", victim.Path)
	}
	say("Compared with the original: all %d bytes are back. Stop the recorder.", len(restored))
	prompt(fmt.Sprint("kill ", recorder.PID()))
	return recorder.Stop()
}
