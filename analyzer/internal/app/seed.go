package app

import (
	"errors"
	"time"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/plural"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/trial"
)

// liveTimeout ends a seed that has locked its administrator out.
const liveTimeout = 5 * time.Minute

// SeedRequest says how another machine's configuration is to be placed. Its paths are as a person typed them.
type SeedRequest struct {
	// Live must be set to seed the running machine, and only then.
	Live             bool
	Include, Exclude []string
	KeepExtra, Force bool
	TrialCommands
	// Timeout is nil for the default, and zero for none.
	Timeout     *time.Duration
	DryRun, Yes bool
	// Confirm is asked unless Yes is set. Its error ends the seed.
	Confirm func(paths int, origin seed.Origin) error
}

func (r SeedRequest) timeout() time.Duration {
	switch {
	case r.Timeout != nil:
		return *r.Timeout
	case r.Live:
		return liveTimeout
	}
	return 0
}

// Proposed is what a seed would do.
type Proposed struct {
	*seed.Proposal
	DryRun bool
	// ListsSteps is unset if the plan is to be carried out unseen.
	ListsSteps bool
}

// Placed is a seed that is in place, and on trial.
type Placed struct {
	Armed
	Origin  seed.Origin
	Outcome *restore.Outcome
	Effects []string
}

// SeedSink is told of each stage of a seed.
type SeedSink interface {
	Proposed(Proposed)
	// Matched says that there is nothing to do.
	Matched(seed.Origin)
	Placed(Placed)
	TrialEnded(trial.Trial)
}

// Seeded is the end of a seed.
type Seeded struct {
	// Troubled is set if its trial has ended, and left something undone.
	Troubled bool
}

// seeding is one run of Import or Seed.
type seeding struct {
	*App
	request SeedRequest
	options seed.Options
	sink    SeedSink
}

func (a *App) beginSeeding(request SeedRequest, sink SeedSink) (*seeding, error) {
	if request.timeout() < 0 {
		return nil, hint.Usage("--timeout cannot be negative")
	}
	scratch.Sweep()
	include, err := a.machinePaths(request.Include)
	if err != nil {
		return nil, err
	}
	exclude, err := a.machinePaths(request.Exclude)
	if err != nil {
		return nil, err
	}
	options := seed.Options{Include: include, Exclude: exclude, KeepExtra: request.KeepExtra, Force: request.Force}
	return &seeding{App: a, request: request, options: options, sink: sink}, a.checkSeedable(request)
}

func (a *App) checkSeedable(request SeedRequest) error {
	switch {
	case request.Live && !a.Live():
		return hint.Usage("give --live or --root, not both")
	case request.DryRun:
		return nil
	case a.Live() && !request.Live:
		err := errors.New("nothing was changed: seeding the running machine needs --live")
		return hint.With(err, hint.Again("--live").Which("or --root DIR, for an image or a disk"))
	}
	return a.trials().CheckNone()
}

func (s *seeding) place(source *bundle.Bundle, origin seed.Origin) (Seeded, error) {
	proposal, err := s.agreedProposal(source, origin)
	if err != nil || proposal == nil {
		return Seeded{}, err
	}
	trials := s.trials()
	trials.Engine.Checkpoint = s.whileWriting("seeding")
	outlastInterruptions()
	terms := seed.Terms{Origin: origin, Timeout: s.request.timeout(), Reload: s.request.Reload, NoReload: s.request.NoReload}
	t, outcome, err := proposal.Place(trials, terms)
	s.observer.EndProgress()
	if err != nil {
		return Seeded{}, withSeedHint(err)
	}
	armed := Armed{Trial: t, TrialCommands: s.request.TrialCommands}
	s.sink.Placed(Placed{Armed: armed, Origin: origin, Outcome: outcome, Effects: s.effects(outcome.Plan)})
	if s.request.Verify == "" {
		return Seeded{}, nil
	}

	source.Close()
	t, err = trials.Conclude(t.ID, s.request.Verify)
	if t.ID != "" {
		s.sink.TrialEnded(t)
	}
	return Seeded{Troubled: t.End.Troubled()}, explainEnded(err)
}

// agreedProposal shows a proposal, and returns it if it is to be carried out.
func (s *seeding) agreedProposal(source *bundle.Bundle, origin seed.Origin) (*seed.Proposal, error) {
	proposal, err := seed.Propose(s.engine(), source, s.options)
	if err != nil {
		return nil, withSeedHint(err)
	}
	s.sink.Proposed(Proposed{Proposal: proposal, DryRun: s.request.DryRun, ListsSteps: s.request.DryRun || !s.request.Yes})
	for _, blocker := range s.Conceal(proposal.Blockers) {
		s.observer.WouldBlock(blocker)
	}
	paths := len(proposal.Plan.Steps)
	refusal := proposal.Refusal()
	switch {
	case errors.Is(refusal, diagnose.ErrWouldBlock):
		return nil, hint.With(refusal, excluding(proposal.Culprit()).Which("or --include what that needs"))
	case refusal != nil:
		return nil, withSeedHint(refusal)
	case paths == 0:
		s.sink.Matched(origin)
		return nil, nil
	case s.request.DryRun:
		s.observer.Remark("dry run: %s would change", plural.Count(paths, "path"))
		return nil, nil
	case s.request.Yes:
		return proposal, nil
	}
	return proposal, s.request.Confirm(paths, origin)
}

func excluding(path string) hint.Hint { return hint.Again("--exclude", path) }

// withSeedHint adds the way past a refusal of an export, an import or a seed.
func withSeedHint(err error) error {
	if e, ok := errors.AsType[*seed.UnfinishedError](err); ok {
		return hint.With(err, hint.Again("--at", e.Before.String()).Which("from just before that"))
	}
	if e, ok := errors.AsType[*bundle.NotKeptError](err); ok {
		return hint.With(err, excluding(e.Path).Which("or choose a later point"))
	}
	if e, ok := errors.AsType[*seed.OwnerError](err); ok {
		return hint.With(err, excluding(e.Path).Which("or first install what creates that "+string(e.Owner.Class)))
	}
	if left, ok := errors.AsType[restore.Leftover](err); ok {
		return hint.With(err, excluding(left.Path))
	}
	if e, ok := errors.AsType[*seed.AccountsError](err); ok {
		var flags []string
		for _, path := range e.Missing {
			flags = append(flags, "--include", path)
		}
		return hint.With(err, hint.Again(flags...))
	}
	switch {
	case errors.Is(err, seed.ErrOtherRelease), errors.Is(err, seed.ErrRenumbers):
		return hint.With(err, hint.Again("--force"))
	case errors.Is(err, seed.ErrNotExported):
		return hint.With(err, hint.Text(`give "sc export" the same --include`))
	case errors.Is(err, seed.ErrMoved):
		return hint.With(err, hint.Text("run it again"))
	case errors.Is(err, bundle.ErrPartial):
		return hint.With(err, hint.Text(`choose a later point, or run "sc snapshot" on the source`))
	}
	return err
}
