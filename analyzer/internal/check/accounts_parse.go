package check

import (
	"slices"
	"strconv"
	"strings"
)

const (
	passwdPath = "/etc/passwd"
	groupPath  = "/etc/group"
	shadowPath = "/etc/shadow"
)

// record is one line of a colon-separated account file.
type record struct {
	line   int
	fields []string
}

// parseRecords keeps a carriage return in the last field, as the C library does.
func parseRecords(text string) (records []record) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSuffix(strings.TrimLeftFunc(line, isBlank), "\n")
		if line != "" && line[0] != '#' {
			records = append(records, record{number, strings.Split(line, ":")})
		}
	}
	return records
}

func (r record) field(i int) string {
	if i < len(r.fields) {
		return r.fields[i]
	}
	return ""
}

func (r record) id(i int) (uint32, bool) {
	id, err := strconv.ParseUint(strings.TrimSpace(r.field(i)), 10, 32)
	return uint32(id), err == nil
}

// isNIS reports whether the line is a directive of "compat" mode rather than an account.
func (r record) isNIS() bool { return strings.IndexAny(r.fields[0], "+-") == 0 }

type user struct {
	line        int
	name        string
	uid, gid    uint32
	home, shell string
	groups      []string
	shadowed    bool // its password is to be found in shadow
	hasPassword bool // or may have, if shadow cannot be read
	inShadow    bool
}

func parseUser(r record) (*user, bool) {
	uid, uidOK := r.id(2)
	gid, gidOK := r.id(3)
	u := &user{line: r.line, name: r.field(0), uid: uid, gid: gid, home: r.field(5), shell: "/bin/sh", shadowed: r.field(1) == "x"}
	if r.field(6) != "" {
		u.shell = strings.Join(r.fields[6:], ":")
	}
	u.hasPassword = isUnlocked(r.field(1))
	return u, uidOK && gidOK && u.name != "" && !r.isNIS()
}

func isUnlocked(hash string) bool { return strings.IndexAny(hash, "!*") != 0 }

// canLogIn reports whether the account is meant to get a shell.
func (u *user) canLogIn() bool {
	const refusers words = " nologin false true sync shutdown halt null "
	return !refusers.has(strings.TrimSpace(u.shell[strings.LastIndexByte(u.shell, '/')+1:]))
}

// accountBook is a machine's local accounts.
type accountBook struct {
	users  []*user
	groups map[uint32][]string // names, by id
	byName map[string]*user
	// partial is set if there may be accounts that are not in it.
	partial bool
}

func (p *pass) accounts() *accountBook {
	return p.facts.accounts.get(func() *accountBook {
		// checkAccounts reports the failures.
		passwd, _ := p.Read(passwdPath)
		groups, groupErr := p.Read(groupPath)
		shadow, shadowErr := p.Read(shadowPath)
		book := parseAccounts(passwd, groups, shadow)
		for _, u := range book.users {
			u.hasPassword = u.hasPassword && (!u.shadowed || u.inShadow || shadowErr != nil)
		}
		book.partial = book.partial || len(book.users) == 0 || groupErr != nil && p.exists(groupPath) || p.hasDirectoryService()
		return book
	})
}

func parseAccounts(passwd, groups, shadow string) *accountBook {
	book := &accountBook{byName: map[string]*user{}, groups: map[uint32][]string{}}
	for _, r := range parseRecords(passwd) {
		book.partial = book.partial || r.isNIS()
		if u, ok := parseUser(r); ok && book.byName[u.name] == nil {
			book.users, book.byName[u.name] = append(book.users, u), u
		}
	}
	for _, r := range parseRecords(groups) {
		if gid, ok := r.id(2); ok {
			book.groups[gid] = append(book.groups[gid], r.field(0))
			for member := range strings.SplitSeq(r.field(3), ",") {
				if u := book.byName[strings.TrimLeft(member, " ")]; u != nil {
					u.groups = append(u.groups, r.field(0))
				}
			}
		}
	}
	for _, u := range book.users {
		u.groups = append(u.groups, book.groups[u.gid]...)
	}
	for _, r := range parseRecords(shadow) {
		if u := book.byName[r.field(0)]; u != nil && u.shadowed && !u.inShadow && isShadowLine(r) {
			u.inShadow, u.hasPassword = true, isUnlocked(r.field(1))
		}
	}
	return book
}

// isShadowLine accepts the shapes that the C library does: five, eight or nine fields, with numbers from the third.
func isShadowLine(r record) bool {
	if n := len(r.fields); n != 5 && n != 8 && n != 9 && (n != 6 || r.fields[5] != "") {
		return false
	}
	return !slices.ContainsFunc(r.fields[2:], func(field string) bool { return strings.Trim(field, "-0123456789 ") != "" })
}

func (b *accountBook) user(name string) *user { return b.byName[name] }

// firstPersonID is where the ids of people begin, and nobodyID where they end.
const firstPersonID, nobodyID = 1000, 65534

func isPersonID(uid uint32) bool { return uid >= firstPersonID && uid < nobodyID }

// people returns the ordinary users who can log in.
func (b *accountBook) people() []*user {
	return slices.DeleteFunc(slices.Clone(b.users), func(u *user) bool { return !isPersonID(u.uid) || !u.canLogIn() })
}

func (u *user) isAdmin() bool {
	return slices.ContainsFunc(u.groups, words(" sudo wheel admin ").has)
}
