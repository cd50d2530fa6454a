package bundle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// ErrPartial refuses a point at which history does not account for the whole scope.
var ErrPartial = errors.New("history does not cover the whole scope")

// NotKeptError names a path whose state at the point was pruned, purged or lost.
type NotKeptError struct {
	Path  string
	Point entry.ID
}

func (e *NotKeptError) Error() string {
	return fmt.Sprintf("%s, as it was at entry %v, is %v", e.Path, e.Point, store.ErrNotKept)
}

// taking is a bundle being read from history.
type taking struct {
	*Bundle
	view  *store.View
	gate  *changes.Gate
	past  *history.Past
	rules *scope.Scope // those of the last complete scan, with the users' homes
}

// Take returns a machine as its history has it at a point, less the excluded
// trees. The view must stay open for as long as the bundle is used. The machine
// is nil if only its store is at hand.
func Take(v *store.View, m *machine.Machine, point entry.ID, excluded []string) (*Bundle, error) {
	covered, ok, err := scan.CoveredAt(v, point)
	if err != nil {
		return nil, err
	}
	if !ok || entry.WithinAny("/etc", covered.Unseen) {
		return nil, fmt.Errorf("%w at entry %v", ErrPartial, point)
	}
	epoch, err := machine.EpochAt(v, point)
	if err != nil {
		return nil, err
	}
	t := &taking{view: v, gate: changes.NewGate(v, m), past: history.PastAt(v, point), Bundle: &Bundle{
		Point: point, Release: epoch.Release, Unseen: covered.Unseen,
		override: string(covered.Rules.Override), defaultID: covered.Default,
	}}
	t.gate.ExpectEveryPath()
	t.rules, err = covered.Rules.CompileUnder(covered.Default)
	if err != nil {
		return nil, err
	}
	var paths []string
	for head, err := range v.Heads("/") {
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(excluded, head.Path):
			t.Unseen = append(t.Unseen, head.Path)
		case entry.WithinAny(head.Path, excluded):
		case t.rules.Covers(head.Path, false), t.rules.Covers(head.Path, true):
			paths = append(paths, head.Path)
		}
	}
	t.Items = make([]Item, 0, min(len(paths), MaxPaths))
	const batchPaths = 1024
	for batch := range slices.Chunk(paths, batchPaths) {
		if err := t.takeAll(batch); err != nil {
			return nil, err
		}
	}
	if err := t.takeNames(); err != nil {
		return nil, err
	}
	return t.Bundle, t.complete()
}

func (t *taking) takeAll(paths []string) error {
	err := t.past.ExpectPaths(paths)
	if err != nil {
		return err
	}
	items := make([]Item, len(paths))
	hashes := make([]entry.Hash, len(paths))
	for i, path := range paths {
		items[i], err = t.item(path)
		if err != nil {
			return err
		}
		hashes[i] = items[i].Hash
	}
	objects, err := t.view.Objects(hashes)
	if err != nil {
		return err
	}
	for i := range items {
		if err := t.take(items[i], objects[i]); err != nil {
			return err
		}
	}
	return nil
}

// take adds an item to the bundle, with the object as its content if it is a file.
func (t *taking) take(it Item, object store.Object) error {
	switch {
	case it.Mark == "":
		return nil
	case it.Kind != entry.File:
		it.Content = noContent
	case !object.Kept():
		return t.notKept(it.Path)
	default:
		it.Content = storedContent(it.Path, it.Size, object)
	}
	return t.add(it)
}

// storedContent also checks the size, which admission has taken on the entry's word.
func storedContent(path string, size int64, object store.Object) func() ([]byte, error) {
	return func() ([]byte, error) {
		content, err := object.Read()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if int64(len(content)) != size {
			return nil, fmt.Errorf("%s: %w: the size is wrong", path, ErrMalformed)
		}
		return content, nil
	}
}

// item returns one without a mark for a path that was not there.
func (t *taking) item(path string) (Item, error) {
	then, err := t.past.Path(path)
	if errors.Is(err, store.ErrNotKept) {
		return Item{}, t.notKept(path)
	}
	if err != nil || then.Kind == entry.Absent || !t.rules.Covers(path, then.Kind == entry.Dir) {
		return Item{}, err
	}
	// What has become fingerprint-only since may still be stored, and must not leave.
	secret, err := t.view.Secret(path, then.State)
	switch {
	case err != nil:
		return Item{}, err
	case secret || then.Kind == entry.Fingerprint:
		return Item{Path: path, Mark: Fingerprint}, nil
	}
	it := Item{Path: path, Mark: Shared, State: then.State}
	if t.rules.Local(path) {
		it.Mark = Local
	}
	it.Private, err = t.gate.Private(then.Entry)
	return it, err
}

// notKept refuses the bundle, unless the path is the source's own: another
// machine needs no version of that.
func (t *taking) notKept(path string) error {
	if !t.rules.Local(path) {
		return &NotKeptError{path, t.Point}
	}
	t.Unseen = append(t.Unseen, path)
	return nil
}

// takeNames reads the source's name and those of its owners, as they were at the point.
func (t *taking) takeNames() error {
	hostname, _ := t.file("/etc/hostname") // it is only a label
	for line := range strings.Lines(string(hostname)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			t.Host = line[:min(len(line), maxName)]
			break
		}
	}
	passwd, noUsers := t.file("/etc/passwd")
	group, noGroups := t.file("/etc/group")
	names := accounts.NewNames(passwd, group)
	t.Names = map[accounts.Owner]string{}
	note := func(owner accounts.Owner) (uint32, error) {
		name, ok := names.Name(owner)
		switch {
		case ok:
			t.Names[owner] = name
		case owner.ID == 0:
		case owner.Class == accounts.User:
			return owner.ID, noUsers
		default:
			return owner.ID, noGroups
		}
		return owner.ID, nil
	}
	for i := range t.Items {
		if _, err := accounts.Renumber(t.Items[i].Metadata, note); err != nil {
			return fmt.Errorf("name the owner of %s: %w", t.Items[i].Path, err)
		}
	}
	return nil
}

// file returns nothing for a path that was no stored file.
func (t *taking) file(path string) ([]byte, error) {
	then, err := t.past.Path(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if then.Kind != entry.File {
		return nil, nil
	}
	content, err := t.view.Content(then.Entry)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return content, nil
}
