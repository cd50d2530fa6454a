package accounts

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"smartconfig/shared/entry"
)

// Class says whether an id is a user's or a group's.
type Class string

// The classes.
const (
	User  Class = "user"
	Group Class = "group"
)

// An Owner is a user or a group, by number.
type Owner struct {
	Class Class
	ID    uint32
}

// Name returns an owner's name, if it has one.
func (n *Names) Name(owner Owner) (name string, ok bool) {
	if owner.Class == User {
		name, ok = n.users[owner.ID]
	} else {
		name, ok = n.groups[owner.ID]
	}
	return name, ok
}

// ID returns the id of the user or group with the given name.
func (n *Names) ID(class Class, name string) (uint32, bool) {
	if class == User {
		return n.UID(name)
	}
	return n.GID(name)
}

// Clash finds an id or a name that n and other both have, but pair differently.
// It returns the lowest such owner of n's.
func (n *Names) Clash(other *Names) (lowest Owner, found bool) {
	for _, class := range []Class{User, Group} {
		names := n.users
		if class == Group {
			names = n.groups
		}
		for id, name := range names {
			theirID, named := other.ID(class, name)
			_, taken := other.Name(Owner{class, id})
			clashes := taken
			if named {
				clashes = theirID != id
			}
			isLowest := !found || id < lowest.ID
			if clashes && isLowest {
				lowest, found = Owner{class, id}, true
			}
		}
		if found {
			break
		}
	}
	return lowest, found
}

// Renumber returns m with every id in it, those in its ACLs too, replaced by what to gives.
func Renumber(m entry.Metadata, to func(Owner) (uint32, error)) (_ entry.Metadata, err error) {
	m.UID, err = to(Owner{User, m.UID})
	if err != nil {
		return m, err
	}
	m.GID, err = to(Owner{Group, m.GID})
	if err != nil {
		return m, err
	}
	m.Xattrs = slices.Clone(m.Xattrs)
	for i, xattr := range m.Xattrs {
		if !xattr.IsACL() {
			continue
		}
		m.Xattrs[i].Value, err = renumberACL([]byte(xattr.Value), to)
		if err != nil {
			return m, err
		}
	}
	return m, nil
}

// renumberACL works on the kernel's form: a version, then a 16-bit tag, 16 bits of
// permissions and a 32-bit id for each entry (linux/posix_acl_xattr.h).
func renumberACL(acl []byte, to func(Owner) (uint32, error)) (string, error) {
	const version, size, namedUser, namedGroup = "\x02\x00\x00\x00", 8, 0x02, 0x08
	body, ok := bytes.CutPrefix(acl, []byte(version))
	if !ok || len(body)%size != 0 {
		return "", errors.New("its ACL is malformed")
	}
	le := binary.LittleEndian
	entries := slices.Collect(slices.Chunk(body, size))
	for _, e := range entries {
		if tag := le.Uint16(e); tag == namedUser || tag == namedGroup {
			owner := Owner{User, le.Uint32(e[4:])}
			if tag == namedGroup {
				owner.Class = Group
			}
			id, err := to(owner)
			if err != nil {
				return "", err
			}
			le.PutUint32(e[4:], id)
		}
	}
	// setfacl writes them by tag and then by id.
	key := func(e []byte) int64 { return int64(le.Uint16(e))<<32 | int64(le.Uint32(e[4:])) }
	slices.SortStableFunc(entries, func(a, b []byte) int { return cmp.Compare(key(a), key(b)) })
	return version + string(slices.Concat(entries...)), nil
}
