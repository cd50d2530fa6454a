package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"smartconfig/analyzer/internal/disks"
	"smartconfig/analyzer/internal/guide"
)

type rescueCommand struct {
	Devices  []string `arg:"" optional:"" name:"device" help:"Look only at these disks or partitions."`
	List     bool     `help:"List the installed systems, and stop."`
	System   string   `placeholder:"SYSTEM" help:"Which of several: its number, device or host name."`
	KeyFile  string   `placeholder:"FILE" help:"Open LUKS with all of this file's bytes."`
	DryRun   bool     `short:"n" help:"Print the diagnosis, and stop."`
	Yes      bool     `short:"y" help:"Ask nothing, and take each suggested fix."`
	Good     bool     `help:"With --yes, go back to the last good boot instead."`
	RunTools bool     `help:"With --yes, also run the machine's own programs, such as update-grub."`
	Reboot   bool     `help:"With --yes, reboot if no blocker is left."`

	DespiteHibernation bool `help:"Go on although the machine is hibernated. Boot it with noresume afterwards."`
}

func (*rescueCommand) Help() string {
	return `For the rescue stick, any other live system, or a cloud's rescue machine. It assembles RAID, opens LUKS and activates LVM, mounts the system read-only, and offers what "sc status" suggests. The running system's own filesystems are passed over. However it ends, it takes down all that it set up.

With --root it guides the repair of a system that you have mounted yourself. It exits with 3 if a blocker is left.

Examples:

	sc rescue
	sc rescue /dev/sdb --yes --run-tools
	sc --root /mnt rescue`
}

var errInterrupted = errors.New("interrupted")

// rescue is one run of the command.
type rescue struct {
	*session
	*rescueCommand
	// interrupted is done once a signal has asked for the end.
	interrupted context.Context
	disks       *disks.Disks
	// asking is set if there is a person to ask.
	asking bool
	// ours is set if the search mounted the machine, which can then be let go for a reboot.
	ours bool
	// unfinished is set if a fix still waits for the machine's own programs.
	unfinished bool
}

func (c *rescueCommand) Run(s *session) error {
	r := &rescue{session: s, rescueCommand: c, ours: s.Root == "/"}
	r.asking = isTerminal(os.Stdin) && !c.Yes && !s.JSON
	if err := r.checkFlags(); err != nil {
		return err
	}
	// No signal may end sc before the disks are let go, nor may a closed pipe.
	var stop func()
	r.interrupted, stop = signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	defer stop()

	reboot, err := r.visit()
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	} else if errors.Is(err, disks.ErrHibernated) {
		err = hinted{err, s.again("--despite-hibernation") + "  # then boot it with noresume"}
	}
	if err != nil || !reboot {
		return err
	}
	s.remark("Rebooting. Take out the stick, if you started from one.")
	if output, err := exec.Command("reboot").CombinedOutput(); err != nil {
		return fmt.Errorf("reboot: %w: %s", err, output)
	}
	return nil
}

func (r *rescue) checkFlags() error {
	switch {
	case !r.Yes && (r.Good || r.RunTools || r.Reboot):
		return r.usage("--good, --run-tools and --reboot go with --yes")
	case r.Yes && (r.DryRun || r.List):
		return r.usage("--yes does not go with --dry-run or --list")
	case !r.ours && (len(r.Devices) > 0 || r.List || r.System != "" || r.KeyFile != "" || r.Reboot):
		return r.usage("with --root no disk is searched, and %s stays mounted", r.Root)
	case r.ours && os.Geteuid() != 0:
		return fmt.Errorf("read the disks: %w", fs.ErrPermission)
	}
	return nil
}

// visit holds the disks for as long as the machine is being looked at.
func (r *rescue) visit() (reboot bool, err error) {
	r.disks = disks.New(disks.Options{
		Only: r.Devices, Passphrase: r.passphrase, DespiteHibernation: r.DespiteHibernation,
		Note: func(text string) { r.remark("note: %s", text) },
	})
	defer func() {
		r.closeMachine()
		if closeErr := r.disks.Close(); closeErr != nil {
			r.remark("note: %v", closeErr)
			err = cmp.Or(err, errors.New("not all that was set up could be taken down"))
		} else if r.ours && r.asking {
			r.remark("The disks are unmounted and closed.")
		}
	}()
	if r.ours {
		system, err := r.findSystem()
		if system == nil {
			return false, err
		}
		if r.Root, err = r.disks.Mount(system); err != nil {
			return false, err
		}
		r.remark("Found %s, now read-only at %s.", describeSystem(system), r.Root)
	}
	return r.guide()
}

// guide diagnoses, acts, and diagnoses again.
func (r *rescue) guide() (reboot bool, err error) {
	unattended := guide.Unattended{Good: r.Good}
	for end := false; !end && err == nil; {
		var offers guide.Offers
		switch offers, err = r.examine(); {
		case err != nil || r.DryRun:
			return false, err
		case r.asking:
			end, reboot, err = r.menu(offers)
		case r.Yes:
			end, reboot, err = r.takeNext(&unattended, offers)
		default:
			if offers.Suggestion != nil && !offers.Suggestion.Guess {
				r.remark("hint: %s  # takes the suggested fix", r.again("--yes"))
			}
			return false, nil
		}
	}
	return reboot, err
}

// takeNext is what --yes has for a menu.
func (r *rescue) takeNext(unattended *guide.Unattended, offers guide.Offers) (end, reboot bool, err error) {
	next, err := unattended.Next(offers)
	switch {
	case err != nil:
		return true, false, hinted{err, r.command("rescue") + "  # on a terminal, g goes back to a tag or a time"}
	case next == nil && r.Reboot && r.unfinished:
		return true, false, r.needsTools("programs before a reboot")
	case next == nil:
		return true, r.Reboot && !r.problems, nil
	}
	return next.Kind == guide.OwnProgram, r.Reboot, r.take(next)
}

// closeMachine makes the next look start afresh, and leaves nothing open on the disks.
func (r *rescue) closeMachine() {
	if r.machine != nil {
		r.machine.Close()
	}
	r.machine, r.names = nil, nil
}
