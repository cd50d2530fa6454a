package restore

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// What a restore replaces and history cannot keep, such as a key or a file of a
// gigabyte, is shelved: renamed into a private directory at the top of its own
// filesystem. That needs no room for its content, takes it out of every directory
// that a program reads whole, and is atomic. The names follow from the journal's
// token, so a recovery finds them again, and the scope never admits them.

// Displaced is a path's former file or tree, which history does not have, and where that now is.
type Displaced struct{ Path, To string }

// shelf is one place where a displaced path can be put.
type shelf struct {
	dir, name string
	// own is set if dir is made for the purpose, and is what keeps other users out.
	own bool
}

func (s shelf) path() string { return entry.Join(s.dir, s.name) }

func shelvedName(path string) string {
	_, base := entry.Split(path)
	hash := entry.Sum([]byte(path))
	return fmt.Sprintf("%s.%x", base[:min(len(base), longName)], hash[:4])
}

// shelves returns the places for a path, best first. The lower directories serve
// where the top cannot be written or has another quota. The places that need no
// new directory serve on a full disk.
func (w *work) shelves(path string) ([]shelf, error) {
	parent, _ := entry.Split(path)
	name := shelvedName(path)
	above, err := w.sameMount(parent)
	if err != nil {
		return nil, err
	}
	var places []shelf
	for _, dir := range above {
		places = append(places,
			shelf{dir: entry.Join(dir, ".displaced"+w.suffix), name: name, own: true},
			shelf{dir: dir, name: "." + name + w.suffix})
	}
	return places, nil
}

// sameMount returns a directory and those above it on its mount, outermost first.
func (w *work) sameMount(path string) ([]string, error) {
	cursor := w.cursor()
	defer cursor.Close()
	var dirs []string
	for {
		dir, err := cursor.Dir(path)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, path)
		if path == "/" || dir.Info().MountPoint {
			slices.Reverse(dirs)
			return dirs, nil
		}
		path, _ = entry.Split(path)
	}
}

// shelve moves what lies aside of a path to a shelf, and returns where it is. If
// no shelf will take it, it stays where it lies, which loses nothing.
func (w *work) shelve(path string) (string, error) {
	places, err := w.shelves(path)
	if err != nil {
		return "", fmt.Errorf("set aside the previous %s: %w", path, err)
	}
	for _, place := range places {
		if w.moveToShelf(w.aside(path), place) != nil {
			continue
		}
		parent, _ := entry.Split(place.dir)
		return place.path(), w.syncDirs([]string{place.dir, parent})
	}
	return w.aside(path), nil
}

func (w *work) moveToShelf(aside string, place shelf) error {
	if place.own {
		err := w.makeShelf(place.dir)
		if err != nil {
			return err
		}
	} else {
		err := w.closeToOthers(aside)
		if err != nil {
			return err
		}
	}
	return w.move(aside, place.path())
}

// makeShelf refuses a directory that someone else has put under the name.
func (w *work) makeShelf(path string) error {
	const othersAccess = 0o077
	cursor := w.cursor()
	defer cursor.Close()
	dir, info, err := cursor.Stat(path)
	if err != nil {
		return err
	}
	if dir != nil && !info.Exists() {
		_, name := entry.Split(path)
		info, err = dir.Mkdir(name)
		if err != nil {
			return err
		}
	}
	if info.Kind != entry.Dir || int(info.UID) != os.Geteuid() || info.Mode&othersAccess != 0 {
		return fmt.Errorf("%s is not a private directory", path)
	}
	return nil
}

// closeToOthers takes away the group's and others' access. A file with another
// name is left as it is, since a program may be using it under that name.
func (w *work) closeToOthers(path string) error {
	const ownerAccess = 0o700
	cursor := w.cursor()
	defer cursor.Close()
	dir, info, err := cursor.Stat(path)
	if err != nil {
		return err
	}
	shared := info.Kind == entry.File && info.Links > 1
	if shared || info.Kind == entry.Link || info.Mode&^ownerAccess == 0 {
		return nil
	}
	_, name := entry.Split(path)
	_, err = dir.SetMetadata(name, info, entry.Metadata{Mode: info.Mode & ownerAccess, UID: info.UID, GID: info.GID}, false)
	return err
}

// move renames a path to one that does not exist, on the same mount.
func (w *work) move(from, to string) error {
	source, target := w.cursor(), w.cursor()
	defer source.Close()
	defer target.Close()
	fromParent, fromName := entry.Split(from)
	toParent, toName := entry.Split(to)
	fromDir, err := source.Dir(fromParent)
	if err != nil {
		return err
	}
	toDir, err := target.Dir(toParent)
	if err != nil {
		return err
	}
	return fromDir.Move(fromName, toDir, toName)
}

// findShelved returns what an interrupted run of the plan has already shelved.
func (w *work) findShelved() ([]Displaced, error) {
	cursor := w.cursor()
	defer cursor.Close()
	var found []Displaced
	for _, step := range w.where(func(s *Step) bool { return s.Action() != Adjust && s.Have.Kind != entry.Absent }) {
		places, err := w.shelves(step.Path)
		if sysroot.Missing(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			_, info, _ := cursor.Stat(place.path()) // A place that cannot be reached was not used.
			if info.Exists() {
				found = append(found, Displaced{step.Path, place.path()})
			}
		}
	}
	return found, nil
}

// unshelve puts a displaced path back. What had its name then lies aside of it, for the sweep.
func (w *work) unshelve(moved Displaced) error {
	aside := w.aside(moved.Path)
	err := w.move(moved.To, aside)
	if err != nil {
		return err
	}
	cursor := w.cursor()
	defer cursor.Close()
	parent, name := entry.Split(moved.Path)
	dir, err := cursor.Dir(parent)
	if err != nil {
		return err
	}
	_, staged := entry.Split(aside)
	err = dir.Place(staged, name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), w.removeEmptyShelf(moved.To))
}

func (w *work) removeEmptyShelf(item string) error {
	path, _ := entry.Split(item)
	parent, name := entry.Split(path)
	if name != ".displaced"+w.suffix {
		return nil
	}
	cursor := w.cursor()
	defer cursor.Close()
	dir, err := cursor.Dir(parent)
	if err != nil {
		return err
	}
	_ = dir.Remove(name) // It stays while it holds anything.
	return nil
}

// whereabouts ends an error's sentence with where the displaced paths are.
func whereabouts(displaced []Displaced) string {
	var text strings.Builder
	for _, moved := range displaced {
		fmt.Fprintf(&text, "; the previous %s is now %s", moved.Path, moved.To)
	}
	return text.String()
}
