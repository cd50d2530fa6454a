package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/guide"
	"smartconfig/shared/printable"
)

// rescueRows leaves room on a 24-line console for the machine's name and the menu.
const rescueRows = 14

// guide diagnoses, acts, and diagnoses again.
func (r *rescue) guide() (reboot bool, err error) {
	var tried []string
	for {
		offers, err := r.examine()
		switch {
		case err != nil || r.DryRun:
			return false, err
		case r.asking:
			if end, reboot, err := r.menu(offers); end || err != nil {
				return reboot, err
			}
			continue
		case !r.Yes:
			if offers.Suggestion != nil {
				r.remark("hint: %s  # takes the suggested fix", r.again("--yes"))
			}
			return false, nil
		}
		next := offers.Suggestion
		if r.Good && (next == nil || next.Kind != guide.Mend) { // a damaged store is mended first
			if next = offers.Good; next == nil && tried == nil {
				return false, errors.New("there is no good boot, or nothing has changed since")
			}
		}
		// A fix that did not help will not help the second time.
		if next == nil || slices.Contains(tried, next.String()) {
			if r.Reboot && r.unfinished {
				return false, r.needsTools("programs before a reboot")
			}
			return r.Reboot && !r.problems, nil
		}
		tried = append(tried, next.String())
		if err := r.take(next); err != nil || next.Kind == guide.OwnProgram {
			return r.Reboot, err
		}
	}
}

// examine prints the diagnosis. Nothing stays open, since that could keep a
// mount from being made read-only again.
func (r *rescue) examine() (guide.Offers, error) {
	defer r.closeMachine()
	r.now = time.Now()
	if err := r.open(); err != nil {
		return guide.Offers{}, err
	} else if r.machine.Root.Live() {
		return guide.Offers{}, hinted{fmt.Errorf("%s is the running system", r.Root), "sc status"}
	}
	r.Root = r.machine.Root.HostPath("/")
	d, err := r.diagnose()
	if err != nil {
		return guide.Offers{}, err
	}
	defer d.Close()
	r.problems = len(d.Blockers()) > 0
	if r.JSON {
		r.printStatusJSON(d)
	} else {
		r.out.line("")
		r.printLines(r.newReport(d).fit(rescueRows, (*report).rescueLines))
	}
	return guide.For(r.machine, d), r.interrupted.Err()
}

// rescueLines leaves out the recorder and the store's size, which mean nothing on a
// machine that is down, and the ordinary changes while there is a blocker.
func (r *report) rescueLines(d detail) []line {
	all := r.faultParagraphs(d)
	if len(r.Blockers()) == 0 {
		all = append(all, r.changeLines(d.changes))
	}
	return paragraphs(append(all, r.noticeLines(d.troubles)))
}

// choice is a line of the menu. Its key means the same whatever else is on offer.
type choice struct {
	key   string
	offer *guide.Offer
}

// menu returns when the machine may have changed, or at the end.
func (r *rescue) menu(offers guide.Offers) (end, reboot bool, err error) {
	choices := []choice{
		{"f", offers.Suggestion}, {"d", offers.Diff}, {"h", offers.History}, {"g", offers.Good}, {"e", offers.Edit},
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
	answer, _ := r.ask("Reboot " + printable.Line(host) + ", the machine that this runs on? Type y or n:")
	return strings.EqualFold(answer, "y")
}

// printMenu gives the suggestion a line, and sets the rest in two columns.
func (r *rescue) printMenu(choices []choice) {
	const column = 34
	label := func(c choice) string { return "  " + r.out.paint(bold, c.key) + "  " }
	r.out.line("")
	if first := choices[0]; first.key == "f" {
		r.out.line("%s%s", label(first), r.out.paint(bold+";"+green, "Fix it. "+printable.Line(first.offer.Title)))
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

func (r *rescue) browse(history *guide.Offer) error {
	if err := r.take(history); err != nil {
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
