package restore

import (
	"errors"
	"slices"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// planAttempts is how often a plan is made again because the disk moved under it.
const planAttempts = 5

// Engine restores one machine. Recovered and Checkpoint may be nil.
type Engine struct {
	Machine *machine.Machine
	// By returns the author of its entries.
	By func() entry.Author
	// Patience is how long to wait for the store's lease.
	Patience time.Duration
	// Recovered is told of each interrupted restore that it has brought to an end.
	Recovered func(Recovery)
	// Checkpoint is called, perhaps from several goroutines, after each thing
	// done to the disk. It serves progress, and lets a test stop the engine anywhere.
	Checkpoint func(Phase)
}

// Phase names a part of a restore.
type Phase string

// The phases, in order. Those marked are passed once for each path.
const (
	Beginning Phase = "beginning" // nothing is written yet
	Journaled Phase = "journaled"
	Unlocked  Phase = "unlocked" // each
	Staged    Phase = "staged"   // each
	Synced    Phase = "synced"
	Placed    Phase = "placed" // each
	Swept     Phase = "swept"  // each
	Locked    Phase = "locked" // each
	Applied   Phase = "applied"
	Recorded  Phase = "recorded"
)

func (e *Engine) checkpoint(phase Phase) {
	if e.Checkpoint != nil {
		e.Checkpoint(phase)
	}
}

// Options are a person's choices for one restore.
type Options struct {
	DryRun       bool
	MetadataOnly bool
	// Force overrides later changes, flags, special files and a changed system.
	// It never overrides the rules that keep data from being lost.
	Force bool
	// SkipChanged lets an undo go on without the paths that have changed since.
	SkipChanged bool
	// Remount makes read-only mounts writable for as long as they are needed.
	Remount bool
	// NoRecord leaves the store untouched. There is then no journal, and what is
	// displaced is shelved.
	NoRecord bool
	Message  string
	// Confirm, if set, is asked about a plan of more than one step. No lease is
	// held meanwhile. Its error ends the restore.
	Confirm func(*Plan) error
	// Vet, if set, sees each plan that could be carried out, even in a dry run.
	// Its error refuses the restore. Recovering from a crash never asks it.
	Vet func(*Plan) error
}

// Outcome is what a restore did.
type Outcome struct {
	*Plan
	// Set holds its entries. It is zero if there are none.
	Set entry.SetID
}

// errMoved says that the disk is no longer as the plan has it.
var errMoved = errors.New("the files keep changing while they are being restored")

// Run plans a restore and, unless that is all it is asked for, carries it out.
// With an error and an Outcome both, the restore was made but a mount was not put back.
func (e *Engine) Run(selector Selector, options Options) (outcome *Outcome, err error) {
	r := &run{Engine: e, selector: selector, options: options}
	err = e.withRemounts(options.Remount, func() error {
		for attempt := 1; ; attempt++ {
			outcome, err = r.attempt()
			if pending, ok := errors.AsType[unconfirmed](err); ok {
				err = options.Confirm(pending.Plan)
				r.approved, attempt = pending.Digest(), 0
			} else if !errors.Is(err, errMoved) || attempt == planAttempts {
				return err
			} else {
				err = nil
			}
			if err != nil {
				return err
			}
		}
	})
	return outcome, err
}

// withRemounts runs work and, if allowed, runs it again with each read-only
// mount that stopped it made writable. The mounts are then put back.
func (e *Engine) withRemounts(allowed bool, work func() error) (err error) {
	var remounted []sysroot.ReadOnlyMount
	defer func() {
		for _, mount := range slices.Backward(remounted) {
			if putBack := mount.PutBack(); err == nil {
				err = putBack
			}
		}
	}()
	for {
		err = work()
		blocked, ok := errors.AsType[*ReadOnlyError](err)
		// One at a time, since two mounts of one filesystem affect each other.
		if !ok || !allowed || slices.Contains(remounted, blocked.Mounts[0]) {
			return err
		}
		e.checkpoint(Beginning)
		if err := blocked.Mounts[0].MakeWritable(); err != nil {
			return err
		}
		remounted = append(remounted, blocked.Mounts[0])
	}
}

type run struct {
	*Engine
	selector Selector
	options  Options
	approved entry.Hash // the digest of the plan
}

// unconfirmed ends an attempt whose plan a person has yet to see.
type unconfirmed struct{ *Plan }

func (unconfirmed) Error() string { return "the plan is not confirmed" }

// attempt holds the lease, if it can have it, from the plan to the end.
func (r *run) attempt() (*Outcome, error) {
	var (
		writer   *store.Writer
		view     *store.View
		readOnly []sysroot.ReadOnlyMount
		err      error
	)
	if !r.options.NoRecord {
		readOnly = r.readOnlyStore()
	}
	if r.options.DryRun || r.options.NoRecord || len(readOnly) > 0 {
		if view, err = r.read(); err != nil {
			return nil, err
		}
		defer view.Close()
	} else {
		if writer, err = r.lease(); err != nil {
			return nil, err
		}
		defer writer.Close()
		view = &writer.View
	}
	op := &operation{Engine: r.Engine, view: view, options: r.options}
	plan, err := op.plan(r.selector)
	if err != nil {
		return nil, err
	} else if len(plan.Steps) == 0 {
		return &Outcome{Plan: plan}, nil
	}
	targets, err := op.preflight(plan)
	if err == nil && r.options.Vet != nil {
		err = r.options.Vet(plan)
	}
	for _, mount := range readOnly {
		targets = withMount(targets, mount.Point)
	}
	switch {
	case err != nil:
		return nil, err
	case r.options.DryRun:
		return &Outcome{Plan: plan}, nil
	case len(targets) > 0 && !r.options.Remount:
		return nil, &ReadOnlyError{targets}
	case len(plan.Steps) > 1 && r.options.Confirm != nil && plan.Digest() != r.approved:
		return nil, unconfirmed{plan}
	case len(targets) > 0:
		return nil, &ReadOnlyError{targets}
	}
	r.checkpoint(Beginning)
	if writer == nil {
		return op.executeUnrecorded(plan)
	}
	return op.execute(writer, plan)
}

func (e *Engine) readOnlyStore() []sysroot.ReadOnlyMount {
	if volume, err := sysroot.VolumeAt(e.Machine.Home.Dir); err == nil && volume.ReadOnly {
		return withMount(nil, e.Machine.Home.Dir)
	}
	return nil
}

// read and lease pass over a mistake in the scope override: it may be the very
// file that is to be restored.
func (e *Engine) read() (*store.View, error) {
	view, err := e.Machine.Home.Read()
	if err != nil {
		return nil, err
	}
	if _, err := e.Machine.LoadRules(view); err != nil {
		view.Close()
		return nil, err
	}
	return view, nil
}

func (e *Engine) lease() (*store.Writer, error) {
	if err := e.Machine.Home.Check(); err != nil {
		return nil, err
	}
	return e.Lease(true)
}

// Lease returns the store's writer, for a trial or a seed that works through the
// engine. A repair may use the space that is kept for one.
func (e *Engine) Lease(repair bool) (*store.Writer, error) {
	if err := e.CheckStoreWritable(); err != nil {
		return nil, err
	}
	writer, err := e.Machine.Lease(store.LeaseOptions{Patience: e.Patience, UseReserve: repair})
	if err != nil {
		return nil, err
	}
	if err := e.EndInterrupted(writer); err != nil {
		writer.Close()
		return nil, err
	}
	return writer, nil
}

// CheckStoreWritable returns a *ReadOnlyError if the store is on a read-only mount.
func (e *Engine) CheckStoreWritable() error {
	if mounts := e.readOnlyStore(); len(mounts) > 0 {
		return &ReadOnlyError{mounts}
	}
	return nil
}

// EndInterrupted puts the machine's rules in force, and brings any interrupted restore
// to an end. Whoever takes the lease does that first, or would record half a restore.
func (e *Engine) EndInterrupted(writer *store.Writer) error {
	if _, err := e.Machine.LoadRules(&writer.View); err != nil {
		return err
	}
	return e.recoverAll(writer)
}
