package author

import (
	"slices"
	"sync"

	"smartconfig/recorder/internal/fanotify"
	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// marks is the directories whose events the kernel sends.
type marks struct {
	// changing spans each system call, so that Tidy never removes a mark that is wanted again.
	changing sync.RWMutex

	mu      sync.Mutex
	handles map[string]fanotify.Handle
	paths   map[fanotify.Handle][]string // several if mounts lead to one directory
	// strays are marked and no longer wanted, each with the last path that it had.
	strays map[fanotify.Handle]string
}

// Enter follows the writers in a directory, in place of any earlier one at its
// path. It fails on a filesystem without file handles, and when marks run out.
func (t *Tracker) Enter(dir *sysroot.Dir) error {
	m := &t.marks
	m.changing.RLock()
	defer m.changing.RUnlock()
	handle, err := t.group.Mark(dir.Handle())
	m.mu.Lock()
	defer m.mu.Unlock()
	path := dir.Path()
	if err != nil {
		m.drop(path)
		return err
	}
	if m.handles[path] == handle {
		return nil
	}
	m.drop(path)
	if m.handles == nil {
		m.handles = map[string]fanotify.Handle{}
		m.paths = map[fanotify.Handle][]string{}
	}
	m.handles[path] = handle
	m.paths[handle] = append(m.paths[handle], path)
	delete(m.strays, handle)
	return nil
}

// Follows reports whether the writers in a directory are being followed.
func (t *Tracker) Follows(path string) bool {
	t.marks.mu.Lock()
	defer t.marks.mu.Unlock()
	_, marked := t.marks.handles[path]
	return marked
}

// Leave stops following the directory that was entered at path.
func (t *Tracker) Leave(path string) {
	t.marks.mu.Lock()
	defer t.marks.mu.Unlock()
	t.marks.drop(path)
}

func (m *marks) drop(path string) {
	handle, marked := m.handles[path]
	if !marked {
		return
	}
	delete(m.handles, path)
	// pathsOf has handed out the old slice.
	others := slices.DeleteFunc(slices.Clone(m.paths[handle]), func(other string) bool { return other == path })
	m.paths[handle] = others
	if len(others) == 0 {
		delete(m.paths, handle)
		if m.strays == nil {
			m.strays = map[fanotify.Handle]string{}
		}
		m.strays[handle] = path
	}
}

func (m *marks) pathsOf(handle fanotify.Handle) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.paths[handle]
}

// Tidy removes the marks of the directories that were left. One that was moved
// out of the scope would otherwise go on waking the recorder.
func (t *Tracker) Tidy(cursor *sysroot.Cursor) {
	m := &t.marks
	m.changing.Lock()
	defer m.changing.Unlock()
	m.mu.Lock()
	strays := m.strays
	m.strays = nil
	m.mu.Unlock()
	for handle, path := range strays {
		for parent := range entry.Above(path) {
			dir, err := cursor.Dir(parent)
			if err != nil {
				continue
			}
			if t.group.Unmark(handle, dir.Handle()) {
				break
			}
		}
	}
}
