package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/guide"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// rescueRows leaves room on a 24-line console for the machine's name and the menu.
const rescueRows = 14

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
	d, err := diagnose.ExamineDown(r.machine)
	if errors.Is(err, fs.ErrNotExist) {
		return guide.Offers{}, hinted{fmt.Errorf("%s has no /etc and no history", r.Root), r.mountHint()}
	} else if err != nil {
		return guide.Offers{}, err
	}
	defer d.Close()
	r.problems = len(d.Blockers()) > 0
	if r.JSON {
		r.newReport(d).printJSON()
	} else {
		r.out.line("")
		r.printLines(r.newReport(d).fit(rescueRows, (*report).rescueLines))
	}
	return guide.For(r.machine, d), r.interrupted.Err()
}

func (r *rescue) mountHint() string {
	if r.ours {
		return "mount its root and /var yourself, and then: sc --root /mnt rescue"
	}
	return "mount the machine's root and /var there, or let sc find them: sc rescue"
}

// rescueLines leaves out the recorder and the store's size, which mean nothing on a
// machine that is down, and the ordinary changes while there is a blocker.
func (r *report) rescueLines(d detail) []line {
	all := r.faultParagraphs(d)
	if len(r.Faults) > 0 && r.Faults[0].Doubtful() {
		all[0][0] = line{text: "No fault is certain, but this change cannot be judged from here.", shade: bold + ";" + yellow}
	}
	if len(r.Blockers()) == 0 {
		all = append(all, r.changeLines(d.changes))
	}
	all = append(all, r.noticeLines(d.troubles))
	if errors.Is(r.Recording.Unusable, store.ErrNoStore) {
		all = append(all, []line{{text: "If /var is a filesystem of its own, mount it on " + printable.Line(r.machine.Root.HostPath("/var")) +
			". If history is kept somewhere else, name that with --home."}})
	}
	return paragraphs(all)
}
