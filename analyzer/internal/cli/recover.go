package cli

import (
	"errors"
	"slices"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/store"
)

type recoverCommand struct {
	Remount bool `help:"Make read-only mounts writable meanwhile."`
	Abandon bool `help:"Forget the restore, and leave its paths as they are."`
	AtBoot  bool `help:"See only to a trial, and reboot if the boot has read what that puts back."`
}

func (*recoverCommand) Help() string {
	return `Brings every path of a restore that was killed or cut off to one side, all old or all new, and ends a trial that is due or was cut short. Any command that writes does this first.

Example:

	sc --root /mnt recover`
}

func (c *recoverCommand) Run(s *session) error {
	if err := s.open(); err != nil {
		return err
	}
	scratch.Sweep()
	if c.Abandon {
		return c.abandon(s)
	}
	keeper, recovered := s.unattendedTrials(), false
	keeper.Settled = func(t trial.Trial) {
		recovered = true
		s.printEnded(t)
		_ = s.out.Flush() // a reboot may be next; a write error sticks
	}
	// The trial comes first, since it can do without a store that is in trouble.
	trialErr := keeper.Recover(c.AtBoot)
	if c.AtBoot {
		return trialErr
	}
	engine := s.engine()
	engine.Recovered = func(recovery restore.Recovery) {
		recovered, s.problems = true, s.problems || len(recovery.Leftovers) > 0 || recovery.Side == ""
		if !s.JSON {
			for _, line := range s.recoveryLines(recovery) {
				s.out.say("%s", line)
			}
			return
		}
		s.printLeftoversJSON("left", recovery.Leftovers)
		for _, moved := range recovery.Displaced {
			printJSON(s.out, stepJSON{pathJSON: newPathJSON(moved.Path), Action: "replace", MovedTo: moved.To})
		}
		printJSON(s.out, recoveryJSON{recovery.Set.String(), recovery.Side, recovery.Paths})
	}
	holdOn()
	// At a machine's first boot there is no store yet, and so nothing to recover.
	if err := engine.Recover(c.Remount); err != nil && !errors.Is(err, store.ErrNoStore) {
		return err
	}
	if !recovered && !s.JSON && trialErr == nil {
		s.out.line("nothing to recover: no restore was interrupted")
	}
	return trialErr
}

type recoveryJSON struct {
	Set   string       `json:"set"`
	Side  restore.Side `json:"side,omitempty"`
	Paths int          `json:"paths,omitempty"`
}

func (*recoverCommand) abandon(s *session) error {
	sets, err := s.engine().Abandon()
	for i := 0; err == nil && i < len(sets); i++ {
		if s.JSON {
			printJSON(s.out, recoveryJSON{Set: sets[i].String()})
		} else {
			s.out.say("abandoned the interrupted restore %v; for what it left: %s", sets[i], s.inline("diff"))
		}
	}
	return err
}

// reportRecovery tells of a recovery that another command ran into.
func (s *session) reportRecovery(recovery restore.Recovery) {
	for _, line := range s.recoveryLines(recovery) {
		s.remark("%s", line)
	}
}

func (s *session) recoveryLines(recovery restore.Recovery) []string {
	set, paths := recovery.Set.String(), count(recovery.Paths-len(recovery.Leftovers), "path")
	var line string
	switch recovery.Side {
	case restore.New:
		line = "finished the interrupted restore " + set + ": " + paths + ", all new; to take it back: " + s.inline("undo", set)
	case restore.Old:
		line = "took back the interrupted restore " + set + ": " + paths + ", all old"
	default:
		line = "left the interrupted restore " + set + " alone: it was begun on another machine; to forget it: " + s.inline("recover", "--abandon")
	}
	return slices.Concat([]string{line}, s.displacedLines(recovery.Displaced), s.leftoverLines("left", recovery.Leftovers))
}
