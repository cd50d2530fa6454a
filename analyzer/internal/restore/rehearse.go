package restore

import (
	"errors"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// Stage is a throwaway copy of a machine's files.
type Stage struct {
	Root *sysroot.Root
	// Frozen are the trees in it that cannot be changed.
	Frozen []string
}

// Rehearse makes a restore on a stage, and not on the machine. It records nothing
// and keeps nothing that it replaces. It reports whether no frozen tree was in the way.
func (e *Engine) Rehearse(stage Stage, v *store.View, selector Selector, options Options) (whole bool, err error) {
	if stage.Root.Live() || stage.Root.HostPath("/") == e.Machine.Root.HostPath("/") {
		return false, errors.New("the stage is a real machine")
	}
	staged := *e.Machine
	staged.Root = stage.Root
	op := &operation{Engine: &Engine{Machine: &staged}, view: v, options: options}
	plan, err := op.plan(selector)
	if err != nil {
		return false, err
	}
	planned := len(plan.Steps)
	plan.Steps = slices.DeleteFunc(plan.Steps, func(s Step) bool { return entry.WithinAny(s.Path, stage.Frozen) })
	w, err := op.newWork(plan, newToken())
	if err != nil {
		return false, err
	}
	if err := w.inOrder(w.outermost(), Unlocked, inPlace, loosenDirectory); err != nil {
		return false, err
	}
	if err := w.inOrder(w.where(func(s *Step) bool { return s.Have.Flags != 0 }), Unlocked, inPlace, loosen); err != nil {
		return false, err
	}
	return len(plan.Steps) == planned, w.apply(w.discardReplaced)
}

// loosenDirectory lifts for good the flags of the directory that a step is in.
func loosenDirectory(step *Step, dir *sysroot.Dir, _ string) error {
	if dir.Info().Flags == 0 {
		return nil
	}
	return loosen(step, dir, ".")
}

// loosen lifts a path's flags. On an overlay the first attempt copies it up, and may
// then fail, because it passes on flags that only the lower filesystem has.
func loosen(_ *Step, dir *sysroot.Dir, name string) error {
	if err := dir.SetFlags(name, 0); err != nil {
		return dir.SetFlags(name, 0)
	}
	return nil
}

func (w *work) discardReplaced() error {
	return w.inOrder(w.outermost(), Swept, w.aside, func(step *Step, dir *sysroot.Dir, name string) error {
		switch step.Have.Kind {
		case entry.Absent:
			return nil
		case entry.Dir:
			return w.removeTree(w.aside(step.Path))
		}
		return dir.Remove(name)
	})
}
