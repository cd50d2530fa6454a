package accounts

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"smartconfig/shared/conftext"
)

// Where a machine keeps its accounts.
const (
	PasswdPath = "/etc/passwd"
	GroupPath  = "/etc/group"
	ShadowPath = "/etc/shadow"
)

// Record is one line of a colon-separated account file.
type Record struct {
	Line   int
	Fields []string
}

// Records yields the lines that are neither blank nor a comment. It keeps a
// carriage return in the last field, as the C library does.
func Records(text string) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimSuffix(strings.TrimLeftFunc(line, conftext.IsBlank), "\n")
			if line == "" || line[0] == '#' {
				continue
			}
			if !yield(Record{number, strings.Split(line, ":")}) {
				return
			}
		}
	}
}

// Field returns the field at an index, or "" if the line is shorter.
func (r Record) Field(i int) string {
	if i < len(r.Fields) {
		return r.Fields[i]
	}
	return ""
}

// ID reads the field at an index as a user's or group's number.
func (r Record) ID(i int) (uint32, bool) {
	id, err := strconv.ParseUint(strings.TrimSpace(r.Field(i)), 10, 32)
	return uint32(id), err == nil
}

// IsNIS reports whether the line is a directive of "compat" mode rather than an account.
func (r Record) IsNIS() bool { return strings.IndexAny(r.Fields[0], "+-") == 0 }

// Account is a valid line of passwd, with what group and shadow say of it.
type Account struct {
	Line        int
	Name        string
	UID, GID    uint32
	Home, Shell string
	Groups      []string
	Shadowed    bool // its password is to be found in shadow
	HasPassword bool // or may have, if shadow cannot be read
	InShadow    bool
}

// ParseAccount also reports whether the C library takes the line for an account.
func ParseAccount(r Record) (*Account, bool) {
	uid, uidOK := r.ID(2)
	gid, gidOK := r.ID(3)
	u := &Account{Line: r.Line, Name: r.Field(0), UID: uid, GID: gid, Home: r.Field(5), Shell: "/bin/sh", Shadowed: r.Field(1) == "x"}
	if r.Field(6) != "" {
		u.Shell = strings.Join(r.Fields[6:], ":")
	}
	u.HasPassword = isUnlocked(r.Field(1))
	return u, uidOK && gidOK && u.Name != "" && !r.IsNIS()
}

func isUnlocked(hash string) bool { return strings.IndexAny(hash, "!*") != 0 }

// CanLogIn reports whether the account is meant to get a shell.
func (u *Account) CanLogIn() bool {
	switch strings.TrimSpace(u.Shell[strings.LastIndexByte(u.Shell, '/')+1:]) {
	case "nologin", "false", "true", "sync", "shutdown", "halt", "null":
		return false
	}
	return true
}

// Book is a machine's local accounts.
type Book struct {
	Users  []*Account
	Groups map[uint32][]string // names, by id
	byName map[string]*Account
	// Partial is set if there may be accounts that are not in it.
	Partial bool
}

// NewBook reads the text of passwd, group and shadow. The first line for a name wins.
func NewBook(passwd, groups, shadow string) *Book {
	book := &Book{byName: map[string]*Account{}, Groups: map[uint32][]string{}}
	for r := range Records(passwd) {
		book.Partial = book.Partial || r.IsNIS()
		if u, ok := ParseAccount(r); ok && book.byName[u.Name] == nil {
			book.Users = append(book.Users, u)
			book.byName[u.Name] = u
		}
	}
	for r := range Records(groups) {
		book.addGroup(r)
	}
	for _, u := range book.Users {
		u.Groups = append(u.Groups, book.Groups[u.GID]...)
	}
	for r := range Records(shadow) {
		if u := book.byName[r.Field(0)]; u != nil && u.Shadowed && !u.InShadow && isShadowLine(r) {
			u.InShadow = true
			u.HasPassword = isUnlocked(r.Field(1))
		}
	}
	return book
}

// addGroup takes in one line of the group file, unless it has no valid id.
func (b *Book) addGroup(r Record) {
	gid, ok := r.ID(2)
	if !ok {
		return
	}
	name := r.Field(0)
	b.Groups[gid] = append(b.Groups[gid], name)
	for member := range strings.SplitSeq(r.Field(3), ",") {
		if u := b.byName[strings.TrimLeft(member, " ")]; u != nil {
			u.Groups = append(u.Groups, name)
		}
	}
}

// isShadowLine accepts the shapes that the C library does: five, eight or nine fields, with numbers from the third.
func isShadowLine(r Record) bool {
	n := len(r.Fields)
	oldForm := n == 6 && r.Fields[5] == ""
	if n != 5 && n != 8 && n != 9 && !oldForm {
		return false
	}
	return !slices.ContainsFunc(r.Fields[2:], func(field string) bool { return strings.Trim(field, "-0123456789 ") != "" })
}

// User returns the account with a name, or nil.
func (b *Book) User(name string) *Account { return b.byName[name] }

// firstPersonID is where the ids of people begin, and nobodyID where they end.
const firstPersonID, nobodyID = 1000, 65534

// IsPersonID tells the id of a person from that of a service.
func IsPersonID(uid uint32) bool { return uid >= firstPersonID && uid < nobodyID }

// People returns the ordinary users who can log in.
func (b *Book) People() []*Account {
	return slices.DeleteFunc(slices.Clone(b.Users), func(u *Account) bool { return !IsPersonID(u.UID) || !u.CanLogIn() })
}
