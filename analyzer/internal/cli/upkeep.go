package cli

import (
	"errors"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// upkeepFlags are those that prune and purge share.
type upkeepFlags struct {
	DryRun bool `short:"n" help:"Show the plan and change nothing."`
	Yes    bool `short:"y" help:"Do not ask."`
}

// warnOfDamage returns a Home.Warn that speaks once, however many views are opened.
func (s *session) warnOfDamage() func(error) {
	var once sync.Once
	return func(damage error) {
		once.Do(func() {
			s.remark("sc: warning: %v; reading from its packs instead, until: %s", damage, s.inline("fsck", "--repair"))
		})
	}
}

// beginUpkeep opens the machine for work on its whole store, which must not
// rest on a replay.
func (s *session) beginUpkeep() error {
	spareMemoryForHistory()
	if err := s.open(); err != nil {
		return err
	}
	s.machine.Home.Warn = nil
	return nil
}

// viewToRevise opens the view that a prune or purge is planned on. Unless that
// is all, an interrupted restore is first brought to an end, and a trial refuses it.
func (s *session) viewToRevise(flags upkeepFlags) (*store.View, error) {
	if err := s.beginUpkeep(); err != nil {
		return nil, err
	}
	if !flags.DryRun {
		if err := s.engine().Recover(false); err != nil {
			return nil, err
		}
		if err := s.trials().CheckNone(); err != nil {
			return nil, err
		}
	}
	return s.read()
}

// withRemountHint words a write that met a read-only store as a restore would.
func (s *session) withRemountHint(err error) error {
	if errors.Is(err, unix.EROFS) {
		if _, blocked := s.engine().Lease(true); errors.As(blocked, new(*restore.ReadOnlyError)) {
			return blocked
		}
	}
	return err
}

// stages returns a progress for work in stages, each with a bar of its own, and the call that ends it.
func (s *session) stages() (report store.Progress, end func()) {
	const whole = 100
	bar, shown := s.progress(""), 0
	return func(stage string, done, total int64) {
		if stage != bar.label {
			bar.end()
			bar.label, shown = stage, 0
		}
		if percent := int(whole * done / max(total, 1)); percent > shown {
			bar.add(percent-shown, whole)
			shown = percent
		}
	}, bar.end
}

// printTolls lists what a plan takes from each path, at most a screenful unless all is asked for.
func (s *session) printTolls(action string, tolls []upkeep.Toll, all bool) {
	for i, toll := range tolls {
		switch {
		case s.JSON:
			printJSON(s.out, struct {
				Action string `json:"action"`
				pathJSON
				Entries  int `json:"entries"`
				Contents int `json:"contents"`
			}{action, newPathJSON(toll.Path), toll.Entries, toll.Contents})
		case i == screenful && !all:
			s.out.line("and %s more; --dry-run lists them all", count(len(tolls)-i, "path"))
			return
		default:
			s.out.line("%s %s: %s", action, printable.Line(toll.Path), describeToll(toll))
		}
	}
}

func describeToll(toll upkeep.Toll) string {
	entries, contents := count(toll.Entries, "entry"), "the content of "+count(toll.Contents, "version")
	switch {
	case toll.Contents == 0:
		return entries
	case toll.Entries == 0:
		return contents
	}
	return entries + " and " + contents
}

// approve reports whether a plan that has been shown is to be applied. One that
// loses nothing needs no asking.
func (s *session) approve(flags upkeepFlags, tolls []upkeep.Toll, originals int64) (bool, error) {
	if originals > 0 && !s.JSON {
		s.out.line("delete the damaged files that repairs set aside: %s", byteSize(originals))
	}
	if flags.DryRun || flags.Yes || len(tolls) == 0 && originals == 0 {
		return !flags.DryRun, nil
	}
	err := s.confirm("This cannot be undone. Go on?")
	return err == nil, err
}

func byteSize(n int64) string { return humanize.IBytes(uint64(n)) }
