package restore

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// Selector says what a restore is for. It is asked afresh for each plan, since
// history and the disk may move while a person reads the last one.
type Selector func(*operation) (*selection, error)

// operation is what the making and carrying out of one plan share: one view of history, and the options.
type operation struct {
	*Engine
	view    *store.View
	options Options
	// mostHeld, unless zero, stands in for maxHeld.
	mostHeld int64
}

// selection is the paths to look at and the goal for each.
type selection struct {
	request scan.Request
	// expect, if set, is shown each batch of those paths first.
	expect func([]store.Delta) error
	// goal is asked about each path that the request turns up.
	goal func(*store.Delta) (goal, error)
	// stray is asked about any other path in a directory that is to go. If it is
	// nil, such a path goes too: its directory's absence proves its own.
	stray func(*store.Delta) (goal, error)
	// concerns reports whether a tree that cannot be read had anything to be
	// restored. If it is nil, every one had. A faulty tree is one that is there
	// to be read, and that no user can have put out of reach.
	concerns func(tree string, faulty bool) (bool, error)
	// sparesUsers keeps the obstacles in users' areas that were not named from counting as failures.
	sparesUsers bool
	// only is the one path asked for, if so. The restore is refused if it fails.
	only string
	// named are the paths that the person gave, as against those that are merely below one.
	named []string
	// mayBeNew are sorted paths to ask about even if they have neither a file nor any history.
	mayBeNew []string
	undo     bool
	// kept are left out from the start.
	kept []Leftover
}

// goal is what a selection wants of one path. The zero goal wants nothing.
type goal struct {
	wanted bool
	state  entry.State
	from   entry.ID
	// through, unless zero, is the last entry that is taken back. Later changes are merged into state.
	through entry.ID
	// supply, unless nil, reads the state's content, which need not be in the store.
	supply func() ([]byte, error)
	// removesUnstored lets a goal of absence shelve a fingerprint-only file.
	removesUnstored bool
	// keepContent, if set, is why only the metadata is wanted of a file that exists.
	keepContent Reason
	// keepFlags are put back even though the wanted state lacks them.
	keepFlags entry.Flags
	// denied, if it has a Reason, is why the path cannot reach its goal.
	denied Leftover
}

func goalOf(e entry.Entry) goal { return goal{wanted: true, state: e.State, from: e.ID} }

func deny(reason Reason, detail string) goal {
	return goal{denied: Leftover{Reason: reason, Detail: detail}}
}

func (op *operation) survey(request scan.Request) (*scan.Survey, error) {
	scanner := scan.New(op.Machine)
	// What is about to be overwritten is kept whoever it belongs to.
	scanner.Limits.UserContent = scanner.Limits.Content
	return scanner.Survey(op.view, request)
}

// eachDelta surveys a request and hands over its deltas one by one.
func (op *operation) eachDelta(request scan.Request, each func(*store.Delta) error) (*scan.Survey, error) {
	survey, err := op.survey(request)
	if err != nil {
		return nil, err
	}
	return survey, survey.Each(op.view, each)
}

// eachBatch is eachDelta for a caller that commits them. There is always a last batch.
func (op *operation) eachBatch(request scan.Request, each func(deltas []store.Delta, last bool) error) error {
	survey, err := op.survey(request)
	if err != nil {
		return err
	}
	for {
		deltas, err := survey.Next(op.view)
		if err != nil {
			return err
		}
		last := survey.Len() == 0
		err = each(deltas, last)
		if err != nil || last {
			return err
		}
	}
}

// public reports whether a file, although its content counts as secret, was
// open to everyone and is in the store. A sweeping chmod does that to every
// binary file, /etc/localtime among them. Restoring one reveals nothing.
func (op *operation) public(path string, s entry.State) bool {
	const othersRead = 0o004
	_, rules, err := op.view.Rules()
	if err != nil || !s.Kind.Regular() || s.Mode&othersRead == 0 || rules.Digest(path) {
		return false
	}
	stored, err := op.view.Objects([]entry.Hash{s.Hash})
	return err == nil && stored[0].Kept()
}

// asStored returns a public fingerprint as the file that it is.
func (op *operation) asStored(path string, s entry.State) entry.State {
	if s.Withheld == entry.Secret && op.public(path, s) {
		s.Kind = entry.File
		s.Withheld = ""
	}
	return s
}

// Entry selects one path, to be as an entry has it.
func Entry(e entry.Entry) Selector {
	return func(op *operation) (*selection, error) {
		return &selection{request: scan.Exactly(e.Path), only: e.Path, named: []string{e.Path}, goal: func(d *store.Delta) (goal, error) {
			if d.Path() != e.Path {
				return goal{}, nil
			}
			have := d.After()
			unstored := e.Kind == entry.Fingerprint && !op.public(e.Path, e.State)
			if e.Kind == entry.Absent && have.Kind != entry.Dir && have.Kind != entry.Link {
				secret, err := op.view.Secret(e.Path, e.State)
				if err != nil {
					return goal{}, err
				}
				unstored = secret
			}
			if unstored && !op.options.MetadataOnly {
				return deny(NeverStored, ""), nil
			}
			g := goalOf(e)
			g.keepFlags = have.Flags
			return g, nil
		}}, nil
	}
}
