package sysroot

import (
	"errors"
	"strings"

	"smartconfig/shared/entry"
)

// Cursor opens directories by path. It keeps the last one and its ancestors
// open, so a run of sorted paths costs one open for each directory. It is not
// safe for concurrent use.
type Cursor struct {
	root    *Root
	guarded func(path string) bool
	open    []*Dir // each is the parent of the next; the first is the root's own
	strict  bool
	missing string // the last directory that Stat did not find
}

// Cursor returns a cursor that enters no link and no network mount at a guarded
// path. At other paths, such as a /home that points to /var/home, it follows
// the administrator's links, inside the root.
func (r *Root) Cursor(guarded func(path string) bool) *Cursor {
	return &Cursor{root: r, guarded: guarded, open: []*Dir{r.top}}
}

// strictCursor follows no link at all.
func (r *Root) strictCursor() *Cursor {
	cursor := r.Cursor(func(string) bool { return false })
	cursor.strict = true
	return cursor
}

// Close closes the cursor's directories. The cursor can be used again, and
// then sees renames and mounts made in the meantime.
func (c *Cursor) Close() {
	for len(c.open) > 1 {
		c.pop().Close()
	}
	c.missing = ""
}

func (c *Cursor) last() *Dir { return c.open[len(c.open)-1] }

func (c *Cursor) pop() *Dir {
	dir := c.last()
	c.open = c.open[:len(c.open)-1]
	return dir
}

// Dir returns the directory at a clean, absolute path. It belongs to the cursor
// and is valid until the cursor's next call.
func (c *Cursor) Dir(path string) (*Dir, error) {
	for !entry.Within(path, c.last().path) && len(c.open) > 1 {
		c.pop().Close()
	}
	for c.last().path != path {
		rest := strings.TrimPrefix(path[len(c.last().path):], "/")
		name, _, _ := strings.Cut(rest, "/")
		child, err := c.descend(name)
		if err != nil {
			return nil, err
		}
		c.open = append(c.open, child)
	}
	return c.last(), nil
}

func (c *Cursor) descend(name string) (*Dir, error) {
	parent := c.last()
	path := entry.Join(parent.path, name)
	if name == ".." || name == "." || name == "" {
		return nil, pathError("enter", path, errors.New("not a clean path"))
	}
	if c.guarded(path) {
		return parent.enter(name, local)
	}
	child, err := parent.enter(name, networked)
	if c.strict || !errors.Is(err, ErrLink) {
		return child, err
	}
	resolved, err := c.root.resolve(path, c.root.trusted)
	if err != nil {
		return nil, err
	}
	if resolved == "/" {
		return nil, pathError("enter", path, ErrLink)
	}
	other := c.root.strictCursor()
	defer other.Close()
	if _, err := other.Dir(resolved); err != nil {
		return nil, err
	}
	child = other.pop()
	child.path = path
	// The link stands for whatever mounts lie on the way to its target.
	child.info.MountPoint = child.info.Device != parent.info.Device
	return child, nil
}

// Stat describes path, and returns its directory as Dir does. A missing path is
// no error; if its directory is missing too, that is nil.
func (c *Cursor) Stat(path string) (*Dir, Info, error) {
	parent, name := entry.Split(path)
	if parent == c.missing && entry.Within(parent, c.last().path) {
		return nil, Info{}, nil
	}
	dir, err := c.Dir(parent)
	if Missing(err) {
		c.missing = parent
		return nil, Info{}, nil
	}
	if err != nil {
		return nil, Info{}, err
	}
	info, err := dir.Stat(name)
	return dir, info, err
}

// MountPoints returns the mount points on the way to the deepest directory that
// the last call reached, outermost first. The root itself is not among them.
func (c *Cursor) MountPoints() []string {
	var points []string
	for _, dir := range c.open[1:] {
		if dir.info.MountPoint {
			points = append(points, dir.path)
		}
	}
	return points
}
