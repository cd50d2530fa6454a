// Package bundle is one machine's configuration at one point, taken from its
// history or read from an export file.
//
// Whatever its source, a Bundle that this package returns is well-formed: its
// paths are clean, sorted and distinct, none lies below a link or a file, it is
// within the limits, and content is verified against its hash. Nothing else in
// it is to be believed. It holds no fingerprint's hash, and no content in memory.
package bundle

import (
	"os"
	"slices"
	"sort"
	"strings"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
)

// Mark is what the source says of a path.
type Mark string

// The marks. A path with one of the last two has no state.
const (
	Shared      Mark = "path"
	Local       Mark = "local"       // by the source's own rules
	Secret      Mark = "secret"      // it is private or holds a secret, and was not asked for
	Fingerprint Mark = "fingerprint" // its content was never stored
)

// Item is one path that the source had.
type Item struct {
	Path string
	Mark Mark
	// Private is the verdict of the source's history. It is never set in an export
	// file, which has a private file only if that was named.
	Private bool
	entry.State
	// Content returns a file's bytes, and nil for any other kind. It is safe for
	// concurrent use, and does not keep the bundle's items in memory.
	Content func() ([]byte, error)
}

// stateless returns an item of which only the path is told.
func stateless(path string, mark Mark) Item { return Item{Path: path, Mark: mark, Content: noContent} }

func noContent() ([]byte, error) { return nil, nil }

// Confidential reports whether an item with that content may leave its machine only when it is named.
func (it *Item) Confidential(content []byte) bool {
	return it.Private || changes.HoldsSecret(it.Path, it.State, content)
}

// Bundle is a machine at a point.
type Bundle struct {
	// Host is the source's hostname, and Release as in machine.Identity. Either may be empty.
	Host, Release string
	Point         entry.ID
	// Items are sorted by path.
	Items []Item
	// Unseen are the trees of which the source may have had more than the items.
	Unseen []string
	// Names has those of the items' owners that had one.
	Names map[accounts.Owner]string
	// Rules are the source's scope, less its users' homes.
	Rules *scope.Scope

	override  string   // the text of Rules
	defaultID string   // of the default scope that the override added to
	spool     *os.File // has the content of one that was admitted
}

// Close gives up the items and their content. It may be called more than once.
func (b *Bundle) Close() {
	b.Items = nil
	if b.spool != nil {
		b.spool.Close()
	}
}

// Item returns the item at a path, or nil.
func (b *Bundle) Item(path string) *Item {
	if i, ok := b.Index(path); ok {
		return &b.Items[i]
	}
	return nil
}

// Index returns where a path is in Items, or would be.
func (b *Bundle) Index(path string) (int, bool) {
	return sort.Find(len(b.Items), func(i int) int { return strings.Compare(path, b.Items[i].Path) })
}

// Lacks reports whether the source is known to have had nothing at a path. Of
// what it did not record, nothing is known.
func (b *Bundle) Lacks(path string, isDir bool) bool {
	root, _ := b.Rules.RootOf(path)
	if b.Item(path) != nil || b.Item(root.Path) == nil || !b.Rules.Covers(path, isDir) {
		return false
	}
	unseen := func(path string) bool {
		_, found := slices.BinarySearch(b.Unseen, path)
		return found
	}
	for dir := range entry.Above(path) {
		if unseen(dir) {
			return false
		}
	}
	return !unseen(path)
}

// Size returns the bytes of all the content.
func (b *Bundle) Size() (total int64) {
	for i := range b.Items {
		total += b.Items[i].Size
	}
	return total
}
