package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/guide"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/printable"
)

// choice is a line of the menu. Its key means the same whatever else is on offer.
type choice struct {
	key   string
	offer *guide.Offer
}

// menu returns when the machine may have changed, or at the end.
func (r *rescue) menu(offers guide.Offers) (end, reboot bool, err error) {
	choices := []choice{
		{"f", offers.Suggestion}, {"d", offers.Diff}, {"h", offers.History}, {"g", offers.Back}, {"e", offers.Edit},
		{"s", &guide.Offer{Title: "Open a shell"}}, {"r", &guide.Offer{Title: "Reboot"}}, {"q", &guide.Offer{Title: "Quit"}},
	}
	choices = slices.DeleteFunc(choices, func(c choice) bool { return c.offer == nil || c.key == "r" && !r.ours })
	for {
		r.printMenu(choices)
		key, err := r.ask("Type a letter, then Enter:")
		key = strings.ToLower(key)
		i := slices.IndexFunc(choices, func(c choice) bool { return c.key == key })
		switch {
		case err != nil:
		case i < 0, key == "r" && !r.meansThisMachine():
			continue
		case key == "q" || key == "r":
			return true, key == "r", nil
		case key == "s":
			err = r.shell()
		case key == "h":
			err = r.browse(offers.History)
		default:
			err = r.take(choices[i].offer)
		}
		if r.interrupted.Err() != nil || errors.Is(err, errInterrupted) {
			return true, false, errInterrupted
		}
		// A command that failed has said why, and the person may want to try another way.
		if _, reported := errors.AsType[exitStatus](err); err != nil && !reported {
			r.remark("sc: %v", err)
		}
		if key != "d" && key != "h" {
			return false, false, nil
		}
	}
}

// meansThisMachine asks before rebooting anything but the stick, which has no
// systemd: the patient may be a disk attached to a server that is in use.
func (r *rescue) meansThisMachine() bool {
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		return true
	}
	host, _ := os.Hostname()
	agreed, _ := r.agrees("Reboot " + printable.Line(host) + ", the machine that this runs on?") // the menu meets the same error
	return agreed
}

// printMenu gives the suggestion a line, and sets the rest in two columns.
func (r *rescue) printMenu(choices []choice) {
	const column = 34
	label := func(c choice) string { return "  " + r.out.paint(bold, c.key) + "  " }
	r.out.line("")
	if first := choices[0]; first.key == "f" {
		lead := "Fix it. "
		if first.offer.Guess {
			lead = "Try this. "
		}
		r.out.line("%s%s", label(first), r.out.paint(bold+";"+green, lead+printable.Line(first.offer.Title)))
		choices = choices[1:]
	}
	for pair := range slices.Chunk(choices, 2) {
		var row strings.Builder
		for _, c := range pair {
			fmt.Fprintf(&row, "%s%-*s", label(c), column, printable.Line(c.offer.Title))
		}
		r.out.line("%s", strings.TrimRight(row.String(), " "))
	}
}

func (r *rescue) browse(log *guide.Offer) error {
	if err := r.take(log); err != nil {
		return err
	}
	for {
		id, err := r.ask("Type an entry or a set to see it, or just Enter for the menu:")
		if err != nil || id == "" {
			return err
		}
		_ = r.runSC("show", "--", id) // it says why if it fails
	}
}

// goBack asks for a point until it gets one.
func (r *rescue) goBack(landmarks []guide.Landmark) error {
	r.remark("No boot is on record as good. You could go back to:")
	for _, l := range landmarks {
		r.remark("  %-16s %s  %s", l.Name, minute(l.Time), l.What)
	}
	for {
		name, err := r.ask("Type one of those, or a time such as 2h, or just Enter for the menu:")
		if err != nil || name == "" {
			return err
		}
		offer, err := r.offerAt(name)
		if err == nil {
			return r.take(offer)
		}
		r.remark("sc: %v", err)
	}
}

func (r *rescue) offerAt(name string) (*guide.Offer, error) {
	defer r.closeMachine()
	view, err := r.read()
	if err != nil {
		return nil, err
	}
	defer view.Close()
	point, err := history.Resolve(view, name, history.At, r.now)
	if err != nil {
		return nil, err
	}
	return guide.BackTo(r.machine, view, name, point), nil
}
