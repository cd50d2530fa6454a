// Package guide turns a diagnosis into what a person can do about it from a
// rescue system, with at most one suggestion.
//
// Each offer is an ordinary command, so the guide can do nothing that sc cannot,
// and is bound by the same checks. It writes nothing, and knows nothing of terminals.
package guide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// Kind says how an offer is carried out.
type Kind uint8

// The kinds of offer.
const (
	// Look is an sc command that only reads.
	Look Kind = iota
	// Restore is an sc command that makes mounts writable by itself, and that
	// asks first if it changes several paths.
	Restore
	// Edit is "sc edit", which needs a person.
	Edit
	// Choose becomes a Restore, by BackTo, once a person has named a point.
	Choose
	// Repair is an sc command that needs the store to be writable.
	Repair
	// Recover is "sc recover", which makes mounts writable by itself.
	Recover
	// HostShell is a command line for this system, and needs writable mounts.
	HostShell
	// MachineShell is a command line to be run as part of the machine.
	MachineShell
	// OwnProgram hands over to the machine's own sc.
	OwnProgram
)

// Offer is one thing that can be done.
type Offer struct {
	Title string
	Kind  Kind
	// Args are those of an sc command. Command is a command line or, for
	// OwnProgram, a path on the host.
	Args    []string
	Command string
	// Home is the store that a Repair writes to, as a path on the host.
	Home string
	// Landmarks are some of the points to Choose from.
	Landmarks []Landmark
	// Guess is set if what it takes back is not known to be a fault.
	Guess bool
	// Explained is set if the diagnosis shows what a Restore does, so that choosing it is consent.
	Explained bool
	// FollowUps are the machine's own commands that the change needs, and that no reboot runs.
	FollowUps []string
}

// String tells offers apart by what they run.
func (o *Offer) String() string { return strings.Join(o.Args, " ") + o.Command }

// Offers has nil for what does not apply.
type Offers struct {
	Suggestion, Diff, History, Back, Edit *Offer
}

// For returns the offers for a machine. They do not depend on the diagnosis staying open.
func For(m *machine.Machine, d *diagnose.Diagnosis) (offers Offers) {
	if errors.Is(d.Recording.Unusable, store.ErrNewer) {
		return Offers{Suggestion: ownProgram(m.Root)}
	}
	if d.View != nil {
		offers.History = &Offer{Title: "Browse history", Args: []string{"log", "-n", "16"}}
	}
	if d.Since != 0 && len(d.Changes) > 0 {
		offers.Diff = &Offer{Title: "See what has changed", Args: []string{"diff", "--at", d.Since.String()}}
		offers.Back = back(m, d)
	}
	if len(d.Faults) > 0 {
		worst := &d.Faults[0]
		if worst.Swept == 0 { // no editor mends a whole tree
			offers.Edit = edit(m.Root, worst.Findings[0].Path)
		}
		if worst.Cause != nil {
			offers.Diff = &Offer{Title: "See the change's diff", Args: diffOf(worst)}
		}
	}
	offers.Suggestion = suggest(m, d)
	return offers
}

// suggest mends the store first, since the rest is judged by it. It never acts on a mere warning.
func suggest(m *machine.Machine, d *diagnose.Diagnosis) *Offer {
	switch {
	case errors.Is(errors.Join(d.Recording.Unusable, d.Recording.Damage), store.ErrDamaged):
		return &Offer{Title: "Repair the damaged history", Kind: Repair, Args: []string{"fsck", "--repair"}, Home: m.Home.Dir}
	case d.Recording.Interrupted != 0:
		return &Offer{Title: "Bring the interrupted restore to an end", Kind: Recover, Args: []string{"recover", "--remount"}}
	}
	// A restore that is known to work goes before any fix that is not.
	for _, proven := range []bool{true, false} {
		for i := range d.Faults {
			if f := &d.Faults[i]; f.Blocks() && f.Fix.Proven() == proven {
				if offer := fix(m.Root, f.Fix); offer != nil {
					return offer
				}
			}
		}
	}
	for i := range d.Faults {
		if f := &d.Faults[i]; f.Doubtful() && f.Fix.Proven() {
			offer := fix(m.Root, f.Fix)
			offer.Guess = true
			return offer
		}
	}
	return nil
}

func fix(root *sysroot.Root, f diagnose.Fix) *Offer {
	switch {
	case f.Proven():
		title := "Take back the change to " + f.Plan.Steps[0].Path
		if n := len(f.Plan.Steps); n > 1 {
			title = fmt.Sprintf("Take back the change, to %d paths", n)
		}
		// If other changes go with it, the plan has to show them.
		return &Offer{Title: title, Kind: Restore, Args: f.Args, Explained: len(f.Discards) == 0, FollowUps: followUps(root, f.Plan)}
	case f.Shell != "" && f.OnMachine:
		return &Offer{Title: "Run the machine's own " + f.Shell, Kind: MachineShell, Command: f.Shell}
	case f.Shell != "":
		return &Offer{Title: "Run " + f.Shell, Kind: HostShell, Command: f.Shell}
	}
	return nil
}

func edit(root *sysroot.Root, path string) *Offer {
	if info, _ := root.Stat(path); info.Kind == entry.Dir {
		return nil
	}
	rewrite := &restore.Plan{Steps: []restore.Step{{Path: path, Want: entry.State{Kind: entry.File}}}}
	return &Offer{Title: "Edit " + path, Kind: Edit, Args: []string{"edit", path, "--remount"}, FollowUps: followUps(root, rewrite)}
}

func diffOf(f *diagnose.Fault) []string {
	switch cause := f.Cause.After; {
	case !f.Cause.Recorded():
		return []string{"diff", cause.Path}
	case f.Swept > 0:
		return []string{"show", cause.Set.String()}
	default:
		return []string{"show", cause.ID.String()}
	}
}

// ownProgram looks where the packages and the installer put sc.
func ownProgram(root *sysroot.Root) *Offer {
	for _, path := range []string{"/usr/local/sbin/sc", "/usr/sbin/sc"} {
		path, err := root.Resolve(path)
		if info, _ := root.Stat(path); err == nil && info.Kind == entry.File {
			return &Offer{Title: "Go on with the machine's own " + path, Kind: OwnProgram, Command: root.HostPath(path)}
		}
	}
	return nil
}

// followUps first remakes what history could not bring back, since the rest may need it.
func followUps(root *sysroot.Root, plan *restore.Plan) []string {
	commands := restore.Remedies(slices.DeleteFunc(slices.Clone(plan.Leftovers), func(left restore.Leftover) bool {
		return left.Reason == restore.NotMounted
	}))
	for _, advice := range plan.Effects(root) {
		if !advice.AtBoot && !slices.Contains(commands, advice.Command) {
			commands = append(commands, advice.Command)
		}
	}
	return commands
}
