package cli

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

type purgeCommand struct {
	Path    string `arg:"" help:"The path. A directory stands for everything below it."`
	Before  string `placeholder:"POINT" help:"Only the versions that had been replaced by POINT."`
	Secrets bool   `help:"Only the versions that would be fingerprint-only today."`
	upkeepFlags
}

func (*purgeCommand) Help() string {
	return `Erases old versions' content and hashes from every file of the store, under whichever path the same bytes were recorded. Tags do not protect them. The present version stays, unless the path is now fingerprint-only or excluded. Replicas and other copies are not touched: it says which replicas still hold a version.

Example, once the password in it has been changed:

	sc purge /etc/app/db.conf`
}

func (c *purgeCommand) Run(s *session) error {
	view, err := s.viewToRevise(c.upkeepFlags)
	if err != nil {
		return err
	}
	paths, err := s.recordedPaths(view, []string{c.Path})
	if view.Close(); err == nil && !c.DryRun {
		err = c.recordPresent(s, paths[0])
	}
	if err == nil {
		view, err = s.read()
	}
	if err != nil {
		return err
	}
	defer view.Close()
	var before entry.ID
	if c.Before != "" {
		if before, err = s.point(view, c.Before); err != nil {
			return err
		}
	}
	rule, err := keepOutRule(view, paths[0])
	if err != nil {
		return err
	}
	progress, end := s.stages()
	planPurge := upkeep.PlanPurge
	if c.Secrets {
		planPurge = upkeep.PlanPurgeOfSecrets
	}
	plan, err := planPurge(s.machine, view, paths[0], before, progress)
	if end(); err != nil {
		return err
	}
	holdings, unknown := replica.Holdings(view, paths[0], plan.Exposed)
	s.printTolls("erase", plan.Tolls, true)
	apply, err := s.approve(c.upkeepFlags, plan.Tolls, plan.Originals)
	if apply {
		err = plan.Apply(s.author(), upkeep.Options{Patience: leasePatience, Progress: progress})
	}
	if end(); err != nil {
		return s.withRemountHint(err)
	}
	c.report(s, plan, paths[0], rule)
	if s.reportHoldings(holdings); unknown != nil {
		s.remark("not known: what replicas still hold: %v", unknown)
		s.problems = true
	}
	strangers, err := s.machine.Home.Strangers()
	for _, path := range strangers {
		s.remark("not erased: %s is no part of the store, but may hold a copy of it", path)
		s.problems = true
	}
	return err
}

// recordPresent makes the version that stays the one on the disk. A full disk
// must not keep a secret from being erased.
func (*purgeCommand) recordPresent(s *session, path string) error {
	writer, err := s.engine().Lease(false)
	if err != nil {
		return err
	}
	defer writer.Close()
	if _, err := s.record(writer, scan.Recording{Targets: []scan.Target{{Path: path, Tree: true}}}); !errors.Is(err, store.ErrNoSpace) {
		return err
	}
	return nil
}

// keepOutRule returns the line of the scope override that would keep a path's
// content out of the store, or nothing if it is kept out already.
func keepOutRule(v *store.View, path string) (string, error) {
	_, rules, err := v.Rules()
	if err != nil || rules.Digest(path) || !rules.Covers(path, false) && !rules.Covers(path, true) {
		return "", err
	}
	return "digest " + globLiteral(path), nil
}

// globLiteral returns a pattern for a path. What a rule cannot spell matches as any character.
func globLiteral(path string) string {
	var pattern strings.Builder
	for _, r := range path {
		switch {
		case r == utf8.RuneError || !strconv.IsPrint(r):
			r = '?'
		case strings.ContainsRune(`\*?[]{}`, r):
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

func (c *purgeCommand) report(s *session, plan *upkeep.Purge, path, rule string) {
	total := upkeep.Total(plan.Tolls)
	s.problems = len(plan.Holders)+len(plan.Sharers) > 0
	if s.JSON {
		for _, holder := range slices.Concat(plan.Holders, plan.Sharers) {
			printJSON(s.out, struct {
				Action string `json:"action"`
				pathJSON
			}{"keep", newPathJSON(holder)})
		}
		printJSON(s.out, struct {
			Entries  int    `json:"entries"`
			Contents int    `json:"contents"`
			Rule     string `json:"rule,omitempty"`
			DryRun   bool   `json:"dry_run,omitempty"`
		}{total.Entries, total.Contents, rule, c.DryRun})
		return
	}
	switch {
	case len(plan.Tolls) == 0:
		s.out.say("nothing to purge: no old content of %s can be erased", printable.Line(path))
	case c.DryRun:
		s.out.line("would purge %s", describeToll(total))
	default:
		s.out.line("purged %s", describeToll(total))
	}
	for _, holder := range plan.Holders {
		s.remark("not erased: an old version is what %s holds now; change or remove that, then purge again", holder)
	}
	for _, sharer := range plan.Sharers {
		s.remark("not erased: an old version is also one of %s; purge that to erase both", sharer)
	}
	if rule != "" {
		s.remark("to keep its content out from now on, add to %s the line: %s", s.machine.Root.HostPath(scope.OverridePath), tied(rule))
	}
}
