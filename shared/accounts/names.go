package accounts

import "strconv"

// Names maps between a machine's ids and its names. As in the C library, the first line for an
// id or a name wins. It is immutable, and the zero Names knows nobody.
type Names struct {
	users  map[uint32]string
	groups map[uint32]string
	uids   map[string]uint32
	gids   map[string]uint32
}

// NewNames returns the names in the text of passwd and group, either of which may be empty.
func NewNames(passwd, group []byte) *Names {
	n := &Names{users: map[uint32]string{}, groups: map[uint32]string{}, uids: map[string]uint32{}, gids: map[string]uint32{}}
	for uid, user := range identities(passwd) {
		keepFirst(n.users, uid, user.Field(0))
		keepFirst(n.uids, user.Field(0), uid)
	}
	for gid, group := range identities(group) {
		keepFirst(n.groups, gid, group.Field(0))
		keepFirst(n.gids, group.Field(0), gid)
	}
	return n
}

// User returns the name of uid, which may hold any bytes, or else its number.
func (n *Names) User(uid uint32) string { return nameOrNumber(n.users, uid) }

// Group returns the name of gid, which may hold any bytes, or else its number.
func (n *Names) Group(gid uint32) string { return nameOrNumber(n.groups, gid) }

// UID returns the id of the user with the given name.
func (n *Names) UID(name string) (uint32, bool) {
	uid, ok := n.uids[name]
	return uid, ok
}

// GID returns the id of the group with the given name.
func (n *Names) GID(name string) (uint32, bool) {
	gid, ok := n.gids[name]
	return gid, ok
}

func nameOrNumber(names map[uint32]string, id uint32) string {
	if name, ok := names[id]; ok {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

func keepFirst[K comparable, V any](m map[K]V, key K, value V) {
	if _, taken := m[key]; !taken {
		m[key] = value
	}
}
