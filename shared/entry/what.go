package entry

import (
	"fmt"
	"slices"
	"strings"
)

// What says in a few words how an entry differs from the path's previous one.
// A change of metadata alone is spelled out, as in "mode 0644->0600".
type What string

// The fixed values of What.
const (
	FirstSeen   What = "first seen"
	DidNotExist What = "did not exist"
	Created     What = "created"
	Changed     What = "changed"
	Deleted     What = "deleted"
	Unchanged   What = "unchanged" // saved again by a restore
	Purge       What = "purged"    // the same state; earlier content was erased
	// Fingerprinted gives a hash to a fingerprint that came from a replica without one.
	Fingerprinted What = "fingerprinted"
)

// Describe says how after differs from before.
func Describe(before, after State) What {
	switch {
	case before.Kind == Absent && after.Kind != Absent:
		return Created
	case before.Kind != Absent && after.Kind == Absent:
		return Deleted
	case !before.SameContent(after):
		return Changed
	}
	metadata := describeMetadata(before.Metadata, after.Metadata)
	switch {
	case metadata != "":
		return metadata
	case before.Hash.Unknown() && !after.Hash.Unknown():
		return Fingerprinted
	case before.Kind == after.Kind:
		return Unchanged
	case after.Kind == Fingerprint:
		return "now fingerprint-only"
	default:
		return "now stored"
	}
}

// AlsoChanged says how metadata changed together with content, which Describe
// leaves out. It is empty if the path became another kind of thing.
func AlsoChanged(before, after State) What {
	bothFiles := before.Kind.Regular() && after.Kind.Regular()
	alike := bothFiles || before.Kind == after.Kind
	if !alike || before.SameContent(after) {
		return ""
	}
	return describeMetadata(before.Metadata, after.Metadata)
}

// And returns the two together, as in "changed, mode 0644->0600". also may be empty.
func (w What) And(also What) What {
	if also == "" {
		return w
	}
	return w + ", " + also
}

func describeMetadata(before, after Metadata) What {
	var parts []string
	if before.Mode != after.Mode {
		parts = append(parts, fmt.Sprintf("mode %v->%v", before.Mode, after.Mode))
	}
	if before.UID != after.UID || before.GID != after.GID {
		parts = append(parts, fmt.Sprintf("owner %d:%d->%d:%d", before.UID, before.GID, after.UID, after.GID))
	}
	for _, x := range ChangedXattrs(before, after) {
		if class := x.class(); !slices.Contains(parts, class) {
			parts = append(parts, class)
		}
	}
	if before.Flags != after.Flags {
		parts = append(parts, fmt.Sprintf("flags %v->%v", before.Flags, after.Flags))
	}
	return What(strings.Join(parts, ", "))
}

// ChangedXattrs returns, sorted by name, each attribute that was added, removed
// or changed, with its newest value.
func ChangedXattrs(before, after Metadata) []Xattr {
	var changed []Xattr
	for _, x := range after.Xattrs {
		if !slices.Contains(before.Xattrs, x) {
			changed = append(changed, x)
		}
	}
	for _, x := range before.Xattrs {
		if _, kept := after.Xattr(x.Name); !kept {
			changed = append(changed, x)
		}
	}
	SortXattrs(changed)
	return changed
}

func (x Xattr) class() string {
	switch {
	case x.IsACL():
		return "acl"
	case x.Name == SELinuxLabel:
		return "label"
	default:
		return "attributes"
	}
}
