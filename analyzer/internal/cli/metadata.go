package cli

import (
	"encoding/binary"
	"fmt"
	"strings"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// metadataNotes says how two states differ in anything but a file's content.
func (d differ) metadataNotes(before, after entry.State) []string {
	var notes []string
	note := func(what, old, now string) {
		if old != now {
			notes = append(notes, what+" "+old+" -> "+now)
		}
	}
	switch {
	case before.Same(after):
		return nil
	case before.Kind == entry.Absent:
		notes = append(notes, "new "+d.describe(after))
	case after.Kind == entry.Absent:
		return []string{"deleted " + d.describe(before)}
	case before.Kind != after.Kind && (!before.Kind.Regular() || !after.Kind.Regular()):
		note("was", d.describe(before), d.describe(after))
	default:
		note("link", d.target(before), d.target(after))
		note("mode", before.Mode.String(), after.Mode.String())
		if before.UID != after.UID || before.GID != after.GID {
			note("owner", d.owner(before.Metadata), d.owner(after.Metadata))
		}
	}
	note("flags", before.Flags.String(), after.Flags.String())
	for _, x := range entry.ChangedXattrs(before.Metadata, after.Metadata) {
		notes = append(notes, xattrTitle(x.Name)+" "+d.xattrText(x.Name, before.Metadata)+" -> "+d.xattrText(x.Name, after.Metadata))
	}
	return notes
}

// describe returns a state's kind, mode and owner, such as "file, 0644 root:root".
func (d differ) describe(s entry.State) string {
	switch s.Kind {
	case entry.Link:
		return "link to " + d.target(s)
	case entry.Dir:
		return fmt.Sprintf("directory, %v %s", s.Mode, d.owner(s.Metadata))
	}
	return fmt.Sprintf("file, %v %s", s.Mode, d.owner(s.Metadata))
}

func (d differ) target(s entry.State) string { return d.mask(s.Target) }

func (d differ) mask(text string) string {
	if d.reveal {
		return text
	}
	return redact.Text(text)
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

func (d differ) xattrText(name string, m entry.Metadata) string {
	const longest = 120
	value, ok := m.Xattr(name)
	text := strings.TrimSuffix(value, "\x00")
	switch {
	case !ok:
		return "none"
	case entry.Xattr{Name: name}.IsACL():
		return d.aclText([]byte(value))
	case len(text) > longest:
		return fmt.Sprintf("(%d bytes)", len(value))
	case printable.Line(text) != text:
		return fmt.Sprintf("0x%x", value)
	}
	return `"` + strings.TrimPrefix(d.mask(name+"="+text), name+"=") + `"`
}

// aclText writes an ACL in acl(5)'s short form. The kernel's form is a version,
// then a tag, permissions and an id for each entry (linux/posix_acl_xattr.h).
func (d differ) aclText(acl []byte) string {
	const header, size = 4, 8
	var entries []string
	for rest := acl[min(header, len(acl)):]; len(rest) >= size; rest = rest[size:] {
		id := binary.LittleEndian.Uint32(rest[4:])
		var who string
		switch binary.LittleEndian.Uint16(rest) {
		case 0x01:
			who = "u:"
		case 0x02:
			who = "u:" + d.accounts().User(id)
		case 0x04:
			who = "g:"
		case 0x08:
			who = "g:" + d.accounts().Group(id)
		case 0x10:
			who = "m:"
		default:
			who = "o:"
		}
		permissions := [...]string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}
		entries = append(entries, who+":"+permissions[rest[2]&7])
	}
	return strings.Join(entries, ",")
}
