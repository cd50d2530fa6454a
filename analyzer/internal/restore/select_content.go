package restore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

// ErrEditedMeanwhile refuses new content for a file that someone else has written since it was read.
var ErrEditedMeanwhile = errors.New("was changed by someone else meanwhile")

// Draft is new content for a file, which history need never have had.
type Draft struct {
	Path string
	// Base is what the path was when it was read. It must still have that content.
	Base              entry.State
	Original, Content []byte
}

// Unchanged reports whether there is nothing to save. An empty new file is nothing.
func (d Draft) Unchanged() bool { return bytes.Equal(d.Content, d.Original) }

// OpenDraft reads the file that a path leads to. So that no work is wasted, it
// fails if new content could not be saved there with the given options.
func (e *Engine) OpenDraft(path string, options Options) (Draft, error) {
	path, err := e.Machine.Root.Resolve(path)
	if err != nil {
		return Draft{}, err
	}
	cursor := e.Machine.Root.Cursor(func(string) bool { return true })
	defer cursor.Close()
	reading, info, err := cursor.Read(path, scan.DefaultLimits.Content)
	switch {
	case err != nil:
		return Draft{}, err
	case reading.Withheld == entry.Unreadable:
		return Draft{}, &fs.PathError{Op: "read", Path: path, Err: fs.ErrPermission}
	case reading.Withheld == entry.Oversized:
		return Draft{}, Leftover{Path: path, Reason: TooLarge}
	case info.Exists() && info.Kind != entry.File:
		return Draft{}, fmt.Errorf("%s is not a regular file", path)
	}
	if err := e.ensureStore(options.Remount); err != nil {
		return Draft{}, err
	}
	view, err := e.read()
	if err != nil {
		return Draft{}, err
	}
	defer view.Close()
	draft := Draft{Path: path, Base: reading.State, Original: reading.Content, Content: reading.Content}
	edited := draft
	edited.Content = append(slices.Clip(draft.Original), '\n')
	_, readOnly, err := e.Preview(view, Content(edited), options)
	if err != nil {
		return draft, err
	}
	if len(readOnly) > 0 && !options.Remount {
		return draft, &ReadOnlyError{readOnly}
	}
	return draft, nil
}

// State returns what the draft makes of a path in the state have. A file keeps
// its metadata, and a new one gets what its readers insist on.
func (d Draft) State(have entry.State) entry.State {
	want := entry.State{Kind: entry.File, Hash: entry.Sum(d.Content), Size: int64(len(d.Content)), Metadata: have.Metadata}
	if have.Kind != entry.Absent {
		return want
	}
	want.Metadata = entry.Metadata{Mode: 0o644, UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())}
	switch {
	case d.Path == "/etc/sudoers", entry.Within(d.Path, "/etc/sudoers.d"):
		want.Mode = 0o440
	case d.Path == "/etc/shadow", d.Path == "/etc/gshadow", entry.WithinAny(d.Path, []string{"/etc/netplan", "/etc/NetworkManager/system-connections"}):
		want.Mode = 0o600
	}
	return want
}

// Content selects one file, to have a draft's content.
func Content(draft Draft) Selector {
	return func(*operation) (*selection, error) {
		if int64(len(draft.Content)) > scan.DefaultLimits.Content {
			return nil, Leftover{Path: draft.Path, Reason: TooLarge}
		}
		paths := []string{draft.Path}
		return &selection{request: scan.Exactly(draft.Path), only: draft.Path, named: paths, mayBeNew: paths, goal: draft.goal}, nil
	}
}

func (d Draft) goal(delta *store.Delta) (goal, error) {
	if delta.Path() != d.Path {
		return goal{}, nil
	}
	if !delta.After().SameContent(d.Base) {
		return goal{}, fmt.Errorf("%s %w", d.Path, ErrEditedMeanwhile)
	}
	supply := func() ([]byte, error) { return d.Content, nil }
	return goal{wanted: true, state: d.State(delta.After()), supply: supply}, nil
}

// ensureStore makes sure that the machine has a store, so that what a draft replaces
// is kept. A new one starts with the whole scope.
func (e *Engine) ensureStore(remount bool) error {
	if err := e.Machine.Home.Check(); !errors.Is(err, store.ErrNoStore) {
		return err
	}
	return e.withRemounts(remount, func() error {
		dir := e.Machine.Home.Dir
		volume, err := sysroot.VolumeAt(dir)
		for err != nil && dir != "/" { // The store will be made in the nearest directory that exists.
			dir = filepath.Dir(dir)
			volume, err = sysroot.VolumeAt(dir)
		}
		if volume.ReadOnly {
			return &ReadOnlyError{withMount(nil, dir)}
		}
		writer, err := e.Lease(true)
		if err != nil {
			return err
		}
		defer writer.Close()
		_, err = scan.New(e.Machine).Record(writer, scan.Recording{Origin: entry.Manual})
		return err
	})
}
