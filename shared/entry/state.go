package entry

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind is the type of thing at a path.
type Kind uint8

// The kinds. Their numbers are stored in the index.
const (
	Absent Kind = iota
	File
	Link
	Dir
	Fingerprint // a file whose content is not stored
)

var kindNames = [...]string{"deleted", "file", "link", "dir", "fingerprint"}

func (k Kind) String() string { return kindNames[k] }

// Regular reports whether the kind is a regular file, stored or not.
func (k Kind) Regular() bool { return k == File || k == Fingerprint }

// Reason says why a fingerprint's content is not stored.
type Reason string

// The reasons.
const (
	Secret     Reason = "secret"
	Oversized  Reason = "oversized"
	Unreadable Reason = "unreadable"
)

// Hash is the SHA-256 of some content. It has no String method, since a
// fingerprint's hash must never be printed.
type Hash [sha256.Size]byte

// Sum returns the hash of content.
func Sum(content []byte) Hash { return sha256.Sum256(content) }

// UnknownHash stands in, in a store rebuilt from a replica, for a fingerprint's
// hash, which never left its machine. since is the first entry with that content.
func UnknownHash(since ID) (hash Hash) {
	binary.BigEndian.PutUint64(hash[unknownZeros:], uint64(since))
	return hash
}

const unknownZeros = sha256.Size - 8

// Unknown reports whether the hash is an UnknownHash.
func (h Hash) Unknown() bool { return [unknownZeros]byte(h[:]) == [unknownZeros]byte{} && h != Hash{} }

// Mode is a file's permissions with its setuid, setgid and sticky bits.
type Mode uint16

func (m Mode) String() string { return fmt.Sprintf("%04o", uint16(m)) }

// Flags are the inode flags that chattr sets and that stand in a restore's way.
type Flags uint8

// The flags.
const (
	Immutable Flags = 1 << iota
	AppendOnly
)

var flagNames = [...]string{"none", "immutable", "append-only", "immutable,append-only"}

func (f Flags) String() string { return flagNames[f] }

// Xattr is one extended attribute.
type Xattr struct{ Name, Value string }

// The extended attributes that mean more than their bytes.
const (
	AccessACL    = "system.posix_acl_access"
	DefaultACL   = "system.posix_acl_default"
	SELinuxLabel = "security.selinux"
)

// IsACL reports whether the attribute holds a POSIX access control list.
func (x Xattr) IsACL() bool { return x.Name == AccessACL || x.Name == DefaultACL }

// IsFreeText reports whether an attribute may hold anything, and so a secret. The
// kernel shows such a one only to those who may read the file.
func (x Xattr) IsFreeText() bool { return strings.HasPrefix(x.Name, "user.") }

// Metadata is everything recorded about a path besides its kind and content.
type Metadata struct {
	Mode     Mode
	UID, GID uint32
	Flags    Flags
	Xattrs   []Xattr // sorted by name
}

// Equal reports whether m and other are the same in every field.
func (m Metadata) Equal(other Metadata) bool {
	return m.Mode == other.Mode && m.UID == other.UID && m.GID == other.GID &&
		m.Flags == other.Flags && slices.Equal(m.Xattrs, other.Xattrs)
}

// Xattr returns the value of the named extended attribute.
func (m Metadata) Xattr(name string) (value string, ok bool) {
	for _, x := range m.Xattrs {
		if x.Name == name {
			return x.Value, true
		}
	}
	return "", false
}

// SortXattrs puts attributes in the order that Metadata requires.
func SortXattrs(xattrs []Xattr) {
	slices.SortFunc(xattrs, func(a, b Xattr) int { return strings.Compare(a.Name, b.Name) })
}

// State is what a path is. The zero State is an absent path.
type State struct {
	Kind     Kind
	Hash     Hash   // of a File or Fingerprint
	Size     int64  // of a File or Fingerprint
	Target   string // of a Link
	Withheld Reason // of a Fingerprint
	Metadata
}

// SameContent reports whether s and other differ at most in their metadata and
// in whether their content is stored.
func (s State) SameContent(other State) bool {
	if s.ComparesBySize(other) {
		return s.Size == other.Size
	}
	bothFiles := s.Kind.Regular() && other.Kind.Regular()
	sameKind := bothFiles || s.Kind == other.Kind
	return sameKind && s.Hash == other.Hash && s.Target == other.Target
}

// ComparesBySize reports whether s and other are fingerprints of which only one has
// a known hash, so that nothing but their sizes can tell their contents apart.
func (s State) ComparesBySize(other State) bool {
	return s.Kind == Fingerprint && other.Kind == Fingerprint && s.Hash.Unknown() != other.Hash.Unknown()
}

// Same reports whether s and other look alike on a disk.
func (s State) Same(other State) bool {
	return s.SameContent(other) && s.Equal(other.Metadata)
}

// Stamp identifies one version of an inode without reading it. The kernel moves
// Changed at every write, and no program can set it.
type Stamp struct {
	Inode    uint64
	Size     int64
	Modified int64 // mtime, in nanoseconds
	Changed  int64 // ctime, in nanoseconds
}

// ChangeTime returns when the inode last changed.
func (s Stamp) ChangeTime() time.Time { return time.Unix(0, s.Changed) }
