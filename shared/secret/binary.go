package secret

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// isBinary reports whether content is something other than text. Looking for a NUL is not enough:
// seven in eight random 32-byte keys have none. Nor is invalid UTF-8, which Latin-1 text is too.
func isBinary(content []byte) bool {
	if bytes.IndexByte(content, 0) >= 0 {
		return true
	}
	if utf8.Valid(content) {
		return false
	}
	const escape = 0x1b
	high := 0
	for _, c := range content {
		switch {
		case c >= utf8.RuneSelf:
			high++
		case c < '\t', '\r' < c && c < ' ' && c != escape, c == 0x7f:
			return true
		}
	}
	// Text in a legacy encoding can be mostly high bytes too, but it ends its last line.
	return high*5 >= len(content) && content[len(content)-1] != '\n'
}

// Blank reports whether content is nothing but zeros, as a power cut can leave a file.
// That is nobody's secret, whatever file it is found in.
func Blank(content []byte) bool {
	return len(content) > 0 && len(bytes.TrimLeft(content, "\x00")) == 0
}

// Zeroed reports whether content is text of which a crash has turned some part into zeros.
func Zeroed(content []byte) bool {
	if !contains(content, "\x00\x00\x00\x00") {
		return false
	}
	for part := range bytes.FieldsFuncSeq(content, func(c rune) bool { return c == 0 }) {
		if isBinary(part) {
			return false
		}
	}
	return true
}

// Whole reports whether content that Holds a secret is a key or a database in itself,
// as against config that has had a key pasted into it or has been damaged.
func Whole(path string, content []byte) bool {
	if Zeroed(content) {
		return false
	}
	opensWithArmor := hasPrefix(bytes.TrimSpace(content), "-----BEGIN ") || hasPrefix(content, "Bag Attributes")
	return opensWithArmor || strings.HasSuffix(path, ".key") || isSecretFormat(content) || isBinary(content) ||
		holdsAgeKey(content) || holdsKubeconfigKey(content) || holdsPrivateJWK(content)
}

// isHarmlessBinary recognises the binary files that are often closed to other users
// and yet hold no secret.
func isHarmlessBinary(content []byte) bool {
	const selinuxPolicy = "\x8c\xff\x7c\xf9\x08\x00\x00\x00SE Linux"
	return Blank(content) || hasPrefix(content, selinuxPolicy)
}

// secretMagic holds the first bytes of formats that are secret as a whole.
var secretMagic = [...]string{
	"SQLite format 3\x00",
	"\x37\x7f\x06\x82", "\x37\x7f\x06\x83", // SQLite's write-ahead log, which holds its pages
	"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", // and its rollback journal
	"openssh-key-v1\x00",
	"SSH PRIVATE KEY FILE FORMAT 1.1\n",
	"PuTTY-User-Key-File-",
	"(11:private-key(", "(21:protected-private-key(", // gpg-agent
}

func isSecretFormat(content []byte) bool {
	for _, magic := range secretMagic[:] {
		if hasPrefix(content, magic) {
			return true
		}
	}
	return isKeytab(content) || isPGPSecretKey(content) || isDERPrivateKey(content) || isGPGAgentKey(content)
}

// isKeytab looks for the format's two version bytes and the length of a first entry. That is
// negative for a hole, and in version 1 it has the byte order of the machine that wrote it.
func isKeytab(content []byte) bool {
	if len(content) < 6 || content[0] != 5 {
		return false
	}
	isEntryLength := func(n uint32) bool { return -1<<16 < int32(n) && int32(n) < 1<<16 }
	version, length := content[1], content[2:]
	switch version {
	case 1:
		return isEntryLength(binary.BigEndian.Uint32(length)) || isEntryLength(binary.LittleEndian.Uint32(length))
	case 2:
		return isEntryLength(binary.BigEndian.Uint32(length))
	}
	return false
}

// isPGPSecretKey looks for an OpenPGP secret-key packet: its tag, a length, a version, a creation
// time and a public-key algorithm.
func isPGPSecretKey(content []byte) bool {
	if len(content) < 32 {
		return false
	}
	var body []byte
	switch tag, length := content[0], content[1]; {
	case tag == 0x94, tag == 0xc5 && length < 192:
		body = content[2:]
	case tag == 0x95, tag == 0xc5 && length < 224:
		body = content[3:]
	case tag == 0xc5 && length == 255:
		body = content[6:]
	default:
		return false
	}
	version, algorithm := body[0], body[5]
	return 4 <= version && version <= 6 && 1 <= algorithm && algorithm <= 36
}

// isDERPrivateKey looks for what a PEM key holds without its armor: one sequence that fills the
// file and opens with version 0 or 1, as PKCS #1, PKCS #8 and SEC 1 all do and no certificate does.
func isDERPrivateKey(content []byte) bool {
	const sequence = 0x30
	if len(content) < 32 || content[0] != sequence {
		return false
	}
	length, body := int(content[1]), content[2:]
	switch length {
	case 0x81:
		length, body = int(body[0]), body[1:]
	case 0x82:
		length, body = int(binary.BigEndian.Uint16(body)), body[2:]
	}
	if length != len(body) {
		return false
	}
	return hasPrefix(body, "\x02\x01\x00") || hasPrefix(body, "\x02\x01\x01")
}

// isGPGAgentKey recognises the text format of the files in private-keys-v1.d.
func isGPGAgentKey(content []byte) bool {
	if !hasPrefix(content, "Created: ") && !hasPrefix(content, "Key: (") {
		return false
	}
	return contains(content, "Key: (private-key") || contains(content, "Key: (protected-private-key")
}
