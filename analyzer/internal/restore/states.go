package restore

import (
	"slices"

	"smartconfig/shared/entry"
)

// reachable returns the state nearest to want that a path in the state have can
// safely be given, and what stands in the way of the rest. Any stored or supplied
// version can take the place of a fingerprint-only file, which is then shelved.
func reachable(have, want entry.State, g goal, metadataOnly bool) (entry.State, Reason) {
	bothFiles := have.Kind.Regular() && want.Kind.Regular()
	alike := bothFiles || have.Kind == want.Kind
	leftInPlace := metadataOnly
	if want.Kind == entry.Absent && !g.removesUnstored {
		leftInPlace = true
	}
	var obstacle Reason
	switch {
	case have.SameContent(want) && want.Hash.Unknown() && !want.Metadata.Equal(have.Metadata):
		metadataOnly = true // the content may be the same, but a replica cannot prove it
	case have.SameContent(want):
		return withMetadata(have, want.Metadata), ""
	case metadataOnly && !alike:
		return have, OtherKind
	case want.Kind == entry.Fingerprint && g.supply == nil && have.Withheld == entry.Secret:
		obstacle = Protected
	case want.Kind == entry.Fingerprint && g.supply == nil:
		obstacle = NeverStored
	case leftInPlace && have.Withheld == entry.Secret:
		obstacle = Protected
	case leftInPlace && have.Kind == entry.Fingerprint:
		obstacle = TooLarge
	case metadataOnly:
		return withMetadata(have, want.Metadata), ""
	default:
		return want, ""
	}
	if !alike {
		return have, obstacle
	}
	// An old entry's access was chosen for other content.
	narrow := withMetadata(have, narrowed(have.Metadata, want.Metadata))
	switch {
	case !metadataOnly:
		return narrow, obstacle
	case narrow.Metadata.Equal(want.Metadata):
		return narrow, ""
	}
	return narrow, OnlyNarrowed
}

func withMetadata(s entry.State, m entry.Metadata) entry.State {
	s.Metadata = m
	return s
}

// narrowed moves have toward want only where that gives nobody but root more access.
func narrowed(have, want entry.Metadata) entry.Metadata {
	const groupBits = 0o070
	m := have
	m.Mode &= want.Mode
	if want.UID == 0 {
		m.UID = 0
	}
	if want.GID == 0 && m.Mode&groupBits == 0 {
		m.GID = 0
	}
	if _, wanted := want.Xattr(entry.AccessACL); !wanted {
		// With an ACL the group bits are only its mask, and may exceed the group's own rights.
		m.Xattrs = slices.DeleteFunc(slices.Clone(have.Xattrs), entry.Xattr.IsACL)
		if len(m.Xattrs) < len(have.Xattrs) {
			m.Mode &^= groupBits
		}
	}
	return m
}

// keepingLabel gives want the present SELinux label if it has none of its own.
func keepingLabel(want, have entry.Metadata) entry.Metadata {
	label, labelled := have.Xattr(entry.SELinuxLabel)
	if _, own := want.Xattr(entry.SELinuxLabel); labelled && !own {
		want.Xattrs = append(slices.Clone(want.Xattrs), entry.Xattr{Name: entry.SELinuxLabel, Value: label})
		entry.SortXattrs(want.Xattrs)
	}
	return want
}

func sameButFlags(a, b entry.State) bool {
	a.Flags = b.Flags
	return a.Same(b)
}
