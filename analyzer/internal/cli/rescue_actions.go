package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"smartconfig/analyzer/internal/disks"
	"smartconfig/analyzer/internal/guide"
	"smartconfig/shared/printable"
)

// take carries out an offer, and then what it calls for.
func (r *rescue) take(offer *guide.Offer) (err error) {
	switch offer.Kind {
	case guide.Look, guide.Edit, guide.Recover:
		err = r.runSC(offer.Args...)
	case guide.Restore:
		args := append(slices.Clip(offer.Args), "--message", "rescue")
		if r.Yes || offer.Explained {
			args = append(args, "--yes")
		}
		err = r.runSC(args...)
	case guide.Choose:
		err = r.goBack(offer.Landmarks)
	case guide.Repair:
		err = disks.Writable(offer.Home, func() error { return r.runSC(offer.Args...) })
	case guide.HostShell:
		err = disks.Writable(r.Root, func() error { return r.run(exec.Command("/bin/sh", "-c", offer.Command)) })
	case guide.MachineShell:
		err = r.runOnMachine(offer.Command)
	case guide.OwnProgram:
		err = r.handOver(offer.Command)
	}
	if err != nil || len(offer.FollowUps) == 0 {
		return err
	}
	return r.followUp(offer.FollowUps)
}

func (r *rescue) followUp(commands []string) (err error) {
	r.remark("To finish, the machine's own programs have to run:")
	for _, command := range commands {
		r.remark("  %s", command)
	}
	agreed := r.RunTools
	if r.asking {
		if agreed, err = r.agrees("Run them now?"); err != nil {
			return err
		}
	}
	if !agreed {
		r.remark("They were not run. If the machine comes up without them, run them there.")
		r.unfinished = true
		return nil
	}
	// Each stands alone, so one that fails does not hold up the others.
	for _, command := range commands {
		err = cmp.Or(err, r.runOnMachine(command))
	}
	return err
}

// needsTools keeps a program that is stored on the machine from running unasked.
func (r *rescue) needsTools(what string) error {
	return hinted{fmt.Errorf("the fix needs the machine's own %s", what), r.again("--run-tools")}
}

func (r *rescue) runOnMachine(command string) error {
	if !r.asking && !r.RunTools {
		return r.needsTools(command)
	}
	err := r.disks.Enter(r.Root, command, func(shell *exec.Cmd) error {
		if r.JSON {
			shell.Stdout = os.Stderr
		}
		return r.run(shell)
	})
	if err != nil {
		return fmt.Errorf("%s: %v", command, err) //nolint:errorlint // its exit status is not to be sc's
	}
	return nil
}

// handOver lets an sc that can read a newer store guide the rest.
func (r *rescue) handOver(program string) error {
	self, _ := os.Stat("/proc/self/exe")
	if own, err := os.Stat(program); err != nil || os.SameFile(self, own) {
		return cmp.Or(err, errors.New("the machine's own sc is too old for its store as well"))
	} else if !r.asking && !r.RunTools {
		return r.needsTools("sc")
	}
	args := append(r.globalFlags(), "rescue")
	if r.Yes {
		args = append(args, "--yes", "--run-tools")
	}
	if r.Good {
		args = append(args, "--good")
	}
	return r.run(exec.Command(program, args...))
}

// globalFlags point another sc at the machine.
func (r *rescue) globalFlags() []string {
	flags := []string{"--root", r.Root, "--color", r.Color}
	if r.Home != "" {
		flags = append(flags, "--home", r.Home)
	}
	if r.JSON {
		flags = append(flags, "--json")
	}
	if r.NoPager || !r.asking {
		flags = append(flags, "--no-pager")
	}
	return flags
}

// runSC gives a command a process of its own, since a restore goes deaf to signals
// for good. What it left undone is no failure: the next diagnosis has it.
func (r *rescue) runSC(args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err = r.run(exec.Command(self, append(r.globalFlags(), args...)...)); errors.Is(err, exitStatus(exitProblems)) {
		return nil
	}
	return err
}

// shell starts one in which sc means this sc, pointed at the machine.
func (r *rescue) shell() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sc-shell-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	startup := filepath.Join(dir, "profile")
	script := "sc() { " + printable.Command(append([]string{self}, r.globalFlags()...)...) + " \"$@\"; }\nPS1='rescue# '\n"
	if err := os.WriteFile(startup, []byte(script), 0o600); err != nil {
		return err
	}
	r.remark("The machine's files are in %s, and sc points at them.", r.Root)
	r.remark("To write, add --remount: %s. Type exit for the menu.", tied("sc edit /etc/fstab --remount"))
	// sh(1): an interactive shell reads $ENV.
	shell := exec.Command("/bin/sh", "-i")
	shell.Dir, shell.Env = r.Root, append(os.Environ(), "ENV="+startup)
	return r.run(shell)
}

// run waits for a program whatever happens, since it may be using the disks. A
// signal to sc reaches it as a hangup, which even a shell heeds.
func (r *rescue) run(program *exec.Cmd) error {
	if err := cmp.Or(r.interrupted.Err(), r.out.Flush()); err != nil {
		return err
	}
	program.Stdin, program.Stderr = os.Stdin, os.Stderr
	if program.Stdout == nil {
		program.Stdout = os.Stdout
	}
	if err := program.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(r.interrupted, func() { _ = program.Process.Signal(syscall.SIGHUP) })()
	err := program.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		err = exitStatus(exit.ExitCode())
	}
	return cmp.Or(r.interrupted.Err(), err)
}
