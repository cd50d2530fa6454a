package cli

import (
	"context"
	"errors"
	"time"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type bootCommand struct {
	Action string `arg:"" optional:"" enum:"list,watch,start,good,bad" default:"list" help:"One of list, watch, start, good and bad."`
	ID     string `placeholder:"ID" help:"The boot's id, if not the running kernel's."`
}

func (*bootCommand) Help() string {
	return `A unit runs "watch", which records the start of the boot, waits for systemd to finish it, and records the verdict. Without systemd, run "start" early and "good" last. "good" and "bad" also overrule the verdict on the newest boot.

Examples:

	sc boot
	sc boot good`
}

// recorderPatience is for a recorder that systemd starts at the same moment.
const recorderPatience = 10 * time.Second

// bootLeasePatience outlasts a recorder that is starved while everything starts. Nobody waits on it.
const bootLeasePatience = 2 * time.Minute

func (c *bootCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	switch c.Action {
	case "list":
		return c.list(s)
	case "start":
		return c.start(s, 0)
	case "watch":
		return c.watch(s)
	}
	return c.judge(s, func(_ *store.View, b boots.Boot) (boots.Boot, error) {
		if b.Verdict, b.Reason = boots.Verdict(c.Action), ""; b.Verdict == boots.Bad {
			b.Reason = "marked by hand"
		}
		return b, nil
	})
}

func (c *bootCommand) watch(s *session) error {
	if !s.machine.Root.Live() {
		return s.usage("only the running machine's boot can be watched")
	}
	if err := c.start(s, recorderPatience); err != nil {
		return err
	}
	s.out.Flush()
	lockouts, replay := diagnose.Lockouts(s.machine.Root) // now, since the verdict is on the boot's point
	outcome, err := boots.AwaitOutcome(context.Background())
	if err != nil {
		return err
	}
	outcome.Lockouts, outcome.Replay = lockouts, replay
	return c.judge(s, func(v *store.View, b boots.Boot) (boots.Boot, error) {
		if b.Verdict != "" {
			return b, nil // the unit was restarted, and today's failures are not the boot's
		}
		return b.Judged(v, outcome)
	})
}

func (c *bootCommand) start(s *session, patience time.Duration) (err error) {
	if c.ID == "" {
		if c.ID, err = boots.RunningID(); err != nil {
			return err
		}
	}
	scanned, err := boots.AwaitRecorder(s.machine.Home, patience)
	if err != nil {
		return err
	}
	writer, err := leaseForBoot(s)
	if err != nil {
		return err
	}
	defer writer.Close()
	b, err := boots.Start(s.machine, writer, c.ID, scanned)
	if err == nil {
		s.printBoot(b)
	}
	return err
}

func (*bootCommand) judge(s *session, verdict func(*store.View, boots.Boot) (boots.Boot, error)) error {
	if err := s.machine.Home.Check(); err != nil {
		return err
	}
	writer, err := leaseForBoot(s)
	if err != nil {
		return err
	}
	defer writer.Close()
	b, err := boots.Last(&writer.View)
	if err == nil && b.Number == 0 {
		err = boots.ErrNoBoot
	}
	if err == nil {
		b, err = verdict(&writer.View, b)
	}
	if err == nil {
		err = b.Save(writer)
	}
	if err == nil {
		s.printBoot(b)
	}
	return err
}

// leaseForBoot does not let a mistake in the scope override cost a boot: the last valid rules apply.
func leaseForBoot(s *session) (*store.Writer, error) {
	engine := s.engine()
	engine.Patience = bootLeasePatience
	return engine.Lease(false)
}

func (*bootCommand) list(s *session) error {
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	s.page()
	listed := false
	for b, err := range boots.All(view) {
		if err = errors.Join(err, s.out.failed()); err != nil {
			return err
		}
		s.printBoot(b)
		listed = true
	}
	if !listed && !s.JSON {
		s.remark("%v", boots.ErrNoBoot)
	}
	return nil
}

type bootJSON struct {
	Number  uint64        `json:"boot"`
	ID      entry.ID      `json:"id"`
	Time    string        `json:"time"`
	Verdict boots.Verdict `json:"verdict,omitempty"`
	Reason  string        `json:"reason,omitempty"`
}

func newBootJSON(b boots.Boot) bootJSON {
	if b.Number == 0 {
		return bootJSON{}
	}
	return bootJSON{b.Number, b.Point, jsonTime(b.Time), b.Verdict, b.Reason}
}

func (s *session) printBoot(b boots.Boot) {
	if s.JSON {
		printJSON(s.out, newBootJSON(b))
		return
	}
	s.out.say("boot %d, %s, after entry %v: %s", b.Number, localTime(b.Time), b.Point, describeVerdict(b))
}

func describeVerdict(b boots.Boot) string {
	switch b.Verdict {
	case boots.Good:
		return "good"
	case boots.Bad:
		return "bad: " + printable.Line(b.Reason)
	}
	return "not judged"
}
