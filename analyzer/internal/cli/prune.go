package cli

import (
	"cmp"

	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

type pruneCommand struct {
	config.Prune `embed:""`
	upkeepFlags
}

func (*pruneCommand) Help() string {
	return `Takes from the noisiest paths first, and their content before their entries. It never drops a path's newest state. Of the system's paths it also keeps what a tag or a recent good boot needs, and the entries of tiers 1 and 2. Users' paths get only the room that the system's leave. It is safe while the recorder runs, and is refused while a trial is open. A bound without a flag comes from ` + config.Path + `.

Examples:

	sc prune --dry-run
	sc prune --max-size 200MiB --keep 1y --yes`
}

func (c *pruneCommand) Run(s *session) error {
	bounds, err := c.bounds(s)
	if err != nil {
		return err
	}
	view, err := s.viewToRevise(c.upkeepFlags)
	if err != nil {
		return err
	}
	defer view.Close()
	progress, end := s.stages()
	plan, err := upkeep.PlanPrune(view, bounds, progress)
	if end(); err != nil {
		return err
	}
	if !bounds.Cutoff.IsZero() && !s.JSON {
		s.remark("keeping every version that was in force since %s", localTime(bounds.Cutoff))
	}
	s.printTolls("drop", plan.Tolls, c.DryRun)
	var originals int64
	if !plan.Idle() {
		originals = view.OriginalsSize()
	}
	size := plan.Expected
	apply, err := s.approve(c.upkeepFlags, plan.Tolls, originals)
	if apply {
		err = plan.Apply(upkeep.Options{Patience: leasePatience, Progress: progress})
		if end(); err == nil {
			size, err = s.storeSize()
		}
	}
	if err != nil {
		return s.withRemountHint(err)
	}
	c.report(s, plan, size, bounds.MaxSize)
	return nil
}

// bounds takes each from its flag, or else from the machine's settings.
func (c *pruneCommand) bounds(s *session) (upkeep.Bounds, error) {
	settings, err := s.settings()
	return upkeep.Bounds{
		MaxSize: cmp.Or(c.MaxSize.Bytes, settings.Prune.MaxSize.Bytes, upkeep.DefaultMaxSize),
		Cutoff:  cmp.Or(c.Keep, settings.Prune.Keep).Before(s.now),
		Protect: s.protectedPoints,
	}, err
}

// protectedPoints adds an open trial's point to those that the store's facts protect,
// since a trial may be armed while a prune is under way.
func (s *session) protectedPoints(v *store.View) ([]entry.ID, error) {
	points, err := v.ProtectedPoints()
	if err != nil {
		return nil, err
	}
	open, err := trial.Current(s.machine)
	if err != nil {
		return nil, err
	}
	if open != nil {
		points = append(points, open.Point)
	}
	return points, nil
}

func (s *session) storeSize() (int64, error) {
	view, err := s.machine.Home.Read()
	if err != nil {
		return 0, err
	}
	defer view.Close()
	return view.Size(), nil
}

func (c *pruneCommand) report(s *session, plan *upkeep.Prune, size, bound int64) {
	total := upkeep.Total(plan.Tolls)
	switch from, to := byteSize(plan.Size), byteSize(size); {
	case s.JSON:
		printJSON(s.out, struct {
			Entries    int   `json:"entries"`
			Contents   int   `json:"contents"`
			SizeBefore int64 `json:"size_before"`
			Size       int64 `json:"size"`
			MaxSize    int64 `json:"max_size"`
			DryRun     bool  `json:"dry_run,omitempty"`
		}{total.Entries, total.Contents, plan.Size, size, bound, c.DryRun})
	case plan.Idle():
		s.out.say("nothing to prune: the store takes %s, and its bound is %s", to, byteSize(bound))
	case c.DryRun:
		s.out.say("would prune %s: the store would go from %s to about %s", describeToll(total), from, to)
	default:
		s.out.say("pruned %s: the store went from %s to %s", describeToll(total), from, to)
	}
	if s.problems = size > bound; s.problems {
		s.remark("that is over the bound: newest states, tagged states and the entries of tiers 1 and 2 always stay")
	}
}
