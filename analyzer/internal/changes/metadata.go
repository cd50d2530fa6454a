package changes

import (
	"fmt"
	"strings"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// metadataNotes says how two states differ in anything but a file's content.
func (g *Gate) metadataNotes(before, after entry.State, private bool) []string {
	var notes []string
	note := func(what, old, now string) {
		if old != now {
			notes = append(notes, what+" "+old+" -> "+now)
		}
	}
	bothFiles := before.Kind.Regular() && after.Kind.Regular()
	switch {
	case before.Same(after):
		return nil
	case before.Kind == entry.Absent:
		notes = append(notes, "new "+g.describe(after))
	case after.Kind == entry.Absent:
		return []string{"deleted " + g.describe(before)}
	case before.Kind != after.Kind && !bothFiles:
		note("was", g.describe(before), g.describe(after))
	default:
		note("link", g.Target(before), g.Target(after))
		note("mode", before.Mode.String(), after.Mode.String())
		if before.UID != after.UID || before.GID != after.GID {
			note("owner", g.owner(before.Metadata), g.owner(after.Metadata))
		}
	}
	note("flags", before.Flags.String(), after.Flags.String())
	for _, x := range entry.ChangedXattrs(before.Metadata, after.Metadata) {
		notes = append(notes, xattrTitle(x.Name)+" "+g.xattrText(x.Name, before.Metadata, private)+" -> "+g.xattrText(x.Name, after.Metadata, private))
	}
	return notes
}

// describe returns a state's kind, mode and owner, such as "file, 0644 root:root".
func (g *Gate) describe(s entry.State) string {
	switch s.Kind {
	case entry.Link:
		return "link to " + g.Target(s)
	case entry.Dir:
		return fmt.Sprintf("directory, %v %s", s.Mode, g.owner(s.Metadata))
	}
	return fmt.Sprintf("file, %v %s", s.Mode, g.owner(s.Metadata))
}

func (g *Gate) owner(m entry.Metadata) string {
	return printable.Line(g.accounts().User(m.UID) + ":" + g.accounts().Group(m.GID))
}

func (g *Gate) accounts() *accounts.Names {
	if g.names == nil {
		g.names = g.machine.Names()
	}
	return g.names
}

func xattrTitle(name string) string {
	switch name {
	case entry.AccessACL:
		return "acl"
	case entry.DefaultACL:
		return "default acl"
	case entry.SELinuxLabel:
		return "label"
	}
	return "attribute " + name
}

func (g *Gate) xattrText(name string, m entry.Metadata, private bool) string {
	const longest = 120
	value, ok := m.Xattr(name)
	text := strings.TrimSuffix(value, "\x00")
	switch {
	case !ok:
		return "none"
	case entry.Xattr{Name: name}.IsACL():
		return g.aclText(value)
	case private && entry.Xattr{Name: name}.IsFreeText():
		return redact.Placeholder
	case len(text) > longest:
		return fmt.Sprintf("(%d bytes)", len(value))
	case printable.Line(text) != text:
		return fmt.Sprintf("0x%x", value)
	}
	return `"` + strings.TrimPrefix(g.text(name+"="+text), name+"=") + `"`
}

// aclText writes an ACL in acl(5)'s short form.
func (g *Gate) aclText(acl string) string {
	permissions := [...]string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}
	var entries []string
	for _, e := range parseACL(acl) {
		var who string
		switch e.tag {
		case aclOwner:
			who = "u:"
		case aclUser:
			who = "u:" + g.accounts().User(e.id)
		case aclOwningGroup:
			who = "g:"
		case aclGroup:
			who = "g:" + g.accounts().Group(e.id)
		case aclMask:
			who = "m:"
		default:
			who = "o:"
		}
		entries = append(entries, who+":"+permissions[e.permissions&7])
	}
	return strings.Join(entries, ",")
}
