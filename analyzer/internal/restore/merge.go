package restore

import (
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// mergedReversal returns the goal that takes a change out of a path and keeps what
// was done to it since. It reports false if the two conflict.
func (op *operation) mergedReversal(change *history.NetChange, d *store.Delta) (goal, bool) {
	before, after, have := change.Before.Entry, change.After, d.After()
	if !sameKind(have, before.State) || !sameKind(have, after.State) {
		return goal{}, false
	}
	metadata, ok := mergeMetadata(after.Metadata, before.Metadata, have.Metadata)
	if !ok {
		return goal{}, false
	}
	g := goal{wanted: true, state: withMetadata(have, metadata), from: before.ID, through: after.ID}
	if op.options.MetadataOnly || before.SameContent(after.State) || before.SameContent(have) {
		return g, true
	}
	// Lines that only some could read must not come back into a file that has been opened since.
	const groupAndOthersRead = 0o044
	if metadata.Mode&^before.Mode&groupAndOthersRead != 0 {
		return goal{}, false
	}
	if have.SameContent(after.State) {
		g.state = withMetadata(before.State, metadata)
		return g, true
	}
	content, ok := op.mergeContent(before, after, d)
	if !ok {
		return goal{}, false
	}
	g.state.Hash, g.state.Size = entry.Sum(content), int64(len(content))
	g.supply = func() ([]byte, error) { return content, nil }
	return g, true
}

func sameKind(a, b entry.State) bool {
	bothFiles := a.Kind.Regular() && b.Kind.Regular()
	return bothFiles || a.Kind == b.Kind
}

// mergeContent fails unless all three versions are text that can be read. Without
// one of them, nothing shows that the changes are apart.
func (op *operation) mergeContent(before, after entry.Entry, d *store.Delta) ([]byte, bool) {
	var stored [2][]byte
	for i, e := range [...]entry.Entry{after, before} {
		if e.Kind != entry.File {
			return nil, false
		}
		content, err := op.view.Content(e)
		if err != nil {
			return nil, false
		}
		stored[i] = content
	}
	if d.After().Kind != entry.File || entry.Sum(d.Content()) != d.After().Hash {
		return nil, false
	}
	return textdiff.Merge(stored[0], stored[1], d.Content())
}

// mergeMetadata returns base with the changes of both left and right, field by field.
func mergeMetadata(base, left, right entry.Metadata) (merged entry.Metadata, ok bool) {
	uid, uidOK := mergeValue(base.UID, left.UID, right.UID)
	gid, gidOK := mergeValue(base.GID, left.GID, right.GID)
	mode, modeOK := mergeValue(base.Mode, left.Mode, right.Mode)
	flipped := base.Flags ^ left.Flags
	merged = entry.Metadata{Mode: mode, UID: uid, GID: gid, Flags: right.Flags&^flipped | left.Flags&flipped}
	switch {
	case slices.Equal(base.Xattrs, left.Xattrs), slices.Equal(left.Xattrs, right.Xattrs):
		merged.Xattrs = right.Xattrs
	case slices.Equal(base.Xattrs, right.Xattrs):
		merged.Xattrs = left.Xattrs
	default:
		return entry.Metadata{}, false
	}
	// An ACL holds the mode too, so both have to come from one side.
	isFrom := func(side entry.Metadata) bool { return side.Mode == mode && slices.Equal(side.Xattrs, merged.Xattrs) }
	_, hasACL := merged.Xattr(entry.AccessACL)
	if hasACL && !isFrom(left) && !isFrom(right) {
		return entry.Metadata{}, false
	}
	return merged, uidOK && gidOK && modeOK
}

func mergeValue[T comparable](base, left, right T) (merged T, ok bool) {
	if left == base || left == right {
		return right, true
	}
	return left, right == base
}
